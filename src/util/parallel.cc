#include "util/parallel.h"

#include <exception>
#include <limits>
#include <mutex>

#include <tbb/parallel_for.h>

#include "util/region.h"

namespace profmill {

size_t worker_count() {
  return static_cast<size_t>(tbb::this_task_arena::max_concurrency());
}

void run_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  std::mutex mutex;
  std::exception_ptr error;
  size_t error_index = std::numeric_limits<size_t>::max();
  const auto run_range = [&](const tbb::blocked_range<size_t>& range) {
    try {
      body(range.begin(), range.end());
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (range.begin() > error_index) return;
      error = std::current_exception();
      error_index = range.begin();
    }
  };
  Region region;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count, grain), run_range, region.context);
  if (error) std::rethrow_exception(error);
}

}  // namespace profmill
