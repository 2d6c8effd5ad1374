#pragma once

#include <cstddef>
#include <functional>

namespace profmill {

/// Runs `work` so that the parallel loops within it use `threads` threads; 0 is one per core.
/// Within another call for the same number, it starts none anew.
void with_threads(size_t threads, const std::function<void()>& work);

/// Runs `work` on the threads that the caller has, or else on one per core.
void with_any_threads(const std::function<void()>& work);

}  // namespace profmill
