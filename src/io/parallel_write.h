#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "io/sink.h"
#include "util/buffer.h"

namespace profmill::io {

/// Calls `encode(i, buffer)` for each i in [0, pieces) in parallel, and writes the buffers in
/// order. If several calls throw Error, the earliest piece's is the one rethrown. Returns where
/// each piece starts, counted from the first.
std::vector<uint64_t> write_in_order(size_t pieces,
                                     const std::function<void(size_t, Buffer&)>& encode,
                                     Sink& sink);

}  // namespace profmill::io
