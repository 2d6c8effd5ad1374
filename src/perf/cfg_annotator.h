// Writes sample counts into the control-flow graphs that ART's compiler dumps, for c1visualizer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "perf/method_counts.h"
#include "profmill/warning.h"
#include "util/buffer.h"

namespace profmill::perf {

/// Annotates the pass `disassembly (after)` of each sampled method, and copies all else. Throws
/// Error, with the line, if the text is bad or for another architecture than the recordings'.
Buffer annotate_cfg(std::string_view cfg, const MethodCounts& counts, std::string_view architecture,
                    Warnings& warnings);

}  // namespace profmill::perf
