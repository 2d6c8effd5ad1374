#pragma once

#include <condition_variable>
#include <thread>

#include "job/run.h"
#include "profmill/run.h"

namespace profmill::cli {

/// For as long as it lives, shows how far a job is, if that takes a while: on a terminal in one
/// line that changes, and elsewhere in a new line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay();

  Progress progress;

 private:
  /// Made here, since a thread's first allocation costs it a huge page of 2 MiB.
  std::condition_variable_any alarm_;
  std::jthread watcher_;
};

/// Plans and runs one job.
Outcome run_with_progress(JobRequest request, const Work& work = make_outputs);

}  // namespace profmill::cli
