#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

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
  StageClock();
  ~StageClock();

  /// Charges its lifetime to a stage.
  class Timer {
   public:
    /// `stage` must be a literal.
    Timer(StageClock& clock, std::string_view stage);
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

  struct ThreadSpans;

  std::unique_ptr<ThreadSpans> spans_;
};

}  // namespace profmill
