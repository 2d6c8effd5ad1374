#include "cli/progress.h"

#include <chrono>
#include <cmath>
#include <mutex>

#include <fmt/format.h>

#include "cli/console.h"
#include "util/counts.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::string minutes(double seconds) {
  const auto whole = std::lround(seconds);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

std::string describe(const Progress& progress, double seconds) {
  const uint64_t inputs = progress.inputs;
  const uint64_t total = progress.total_inputs;
  if (total == 0) return fmt::format("Listing the inputs, {} so far", minutes(seconds));
  const std::string done =
      fmt::format("{} of {}, {:.1f} MiB/s", with_commas(inputs), count_of(total, "input"),
                  static_cast<double>(progress.bytes) / (1 << 20) / seconds);
  if (inputs == total && progress.bytes >= progress.total_bytes) return done + ", finishing";
  // Pipes have no size.
  const double share = progress.bytes < progress.total_bytes
                           ? fraction(progress.bytes.load(), progress.total_bytes.load())
                           : fraction(inputs, total);
  return fmt::format("{}, {} left", done,
                     share == 0 ? "?:??" : minutes(seconds * (1 - share) / share));
}

void watch(const std::stop_token& finished, const Progress& progress,
           std::condition_variable_any& alarm) try {
  const Clock::time_point start = Clock::now();
  const bool live = shows_status();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (auto pause = live ? 500ms : 2s;
       !alarm.wait_for(lock, finished, pause, [&] { return finished.stop_requested(); });
       pause = live ? 200ms : 10s) {
    (live ? show_status : log_progress)(
        describe(progress, std::chrono::duration<double>(Clock::now() - start).count()));
  }
  show_status("");
} catch (const std::bad_alloc&) {
  return;  // the job will find out for itself
}

}  // namespace

ProgressDisplay::ProgressDisplay() {
  try {
    watcher_ = std::jthread(watch, std::cref(progress), std::ref(alarm_));
  } catch (const std::system_error&) {
    return;  // with no room for another thread, the job matters more than its display
  }
}

Outcome run_with_progress(JobRequest request, const Work& work) {
  ProgressDisplay display;
  return run_alone(std::move(request), display.progress, work);
}

}  // namespace profmill::cli
