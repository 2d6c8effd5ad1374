#include "job/stage_clock.h"

#include <algorithm>

#include <tbb/enumerable_thread_specific.h>

namespace profmill {

struct StageClock::ThreadSpans : tbb::enumerable_thread_specific<Spans> {};

StageClock::StageClock() : spans_(std::make_unique<ThreadSpans>()) {}
StageClock::~StageClock() = default;

StageClock::Timer::Timer(StageClock& clock, std::string_view stage)
    : span_(clock.spans_->local()[stage]) {}

StageClock::Timer::~Timer() {
  const Clock::time_point end = Clock::now();
  span_.add({start_, end, end - start_});
}

void StageClock::Span::add(const Span& other) {
  first_start = std::min(first_start, other.first_start);
  last_end = std::max(last_end, other.last_end);
  busy += other.busy;
}

std::vector<StageTime> StageClock::times() const {
  Spans all;
  for (const Spans& spans : *spans_) {
    for (const auto& [stage, span] : spans) all[stage].add(span);
  }
  using Seconds = std::chrono::duration<double>;
  std::vector<StageTime> times;
  for (const auto& [stage, span] : all) {
    times.push_back({std::string(stage), Seconds(span.last_end - span.first_start).count(),
                     Seconds(span.busy).count()});
  }
  std::ranges::sort(times, {},
                    [&](const StageTime& time) { return all.at(time.name).first_start; });
  return times;
}

}  // namespace profmill
