#pragma once

#include <tbb/task_group.h>

namespace profmill {

/// Tasks that only an exception from among themselves can cancel. That exception then reaches the
/// code that waits for them. util/parallel.h says why every loop needs one.
struct Region {
  tbb::task_group_context context{tbb::task_group_context::isolated};
};

}  // namespace profmill
