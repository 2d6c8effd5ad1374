#pragma once

#include <functional>

#include "profmill/run.h"

namespace profmill::cli {

/// Does the work and, if it takes a while, shows how far it is: on a terminal in one line that
/// changes, and elsewhere in a new line now and then.
Outcome with_progress(const std::function<Outcome(Progress&)>& work);

inline Outcome run_with_progress(const Job& job) {
  return with_progress([&](Progress& progress) { return run(job, progress); });
}

}  // namespace profmill::cli
