#include "util/threads.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "util/machine.h"

namespace profmill {

void with_threads(size_t threads, const std::function<void()>& work) {
  if (threads == 0) threads = this_machine().cores;
  // The arena alone cannot have more threads than there are cores.
  const tbb::global_control parallelism(tbb::global_control::max_allowed_parallelism, threads);
  // As much as the main thread has: walks of deep trees and the demangler recurse.
  const tbb::global_control stack(tbb::global_control::thread_stack_size, size_t{8} << 20);
  tbb::task_arena(static_cast<int>(threads)).execute(work);
}

}  // namespace profmill
