#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace profmill {

/// The largest n for which the first n items fit, so that n + 1 do not; 0 if none does.
///
/// `size_of(n)` encodes them, which is slow. `estimates[i]` is roughly proportional to the size of
/// item i, and lets the search interpolate, so that it needs only a few encodings.
size_t most_that_fit(std::span<const uint64_t> estimates, uint64_t limit,
                     const std::function<uint64_t(size_t)>& size_of);

}  // namespace profmill
