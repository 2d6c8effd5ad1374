#pragma once

#include <chrono>
#include <map>
#include <string_view>
#include <vector>

#include <tbb/enumerable_thread_specific.h>

#include "profmill/ledger.h"

namespace profmill {

/// Adds up the time that each stage takes, on any number of threads.
class StageClock {
  using Clock = std::chrono::steady_clock;

  struct Span {
    Clock::time_point first_start = Clock::time_point::max();
    Clock::time_point last_end = Clock::time_point::min();
    Clock::duration busy{};

    void add(const Span& other);
  };

 public:
  /// Charges its lifetime to a stage.
  class Timer {
   public:
    /// `stage` must be a literal.
    Timer(StageClock& clock, std::string_view stage) : span_(clock.spans_.local()[stage]) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

   private:
    /// Found ahead, since a destructor must not run out of memory.
    Span& span_;
    Clock::time_point start_ = Clock::now();
  };

  /// In the order in which the stages started.
  std::vector<StageTime> times() const;

 private:
  using Spans = std::map<std::string_view, Span>;

  tbb::enumerable_thread_specific<Spans> spans_;
};

}  // namespace profmill
