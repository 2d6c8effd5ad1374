// The figures that an annotated CFG shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "perf/hotspots.h"
#include "profmill/warning.h"
#include "util/buffer.h"

namespace profmill::perf {

/// One count per event, in the order of `MethodCounts::events`.
using Counts = std::vector<uint64_t>;

void add_counts(Counts& sum, const Counts& counts);

struct Method {
  Counts total;
  std::map<uint64_t, Counts> by_offset;
  /// Whether each event has a sample here; its period may be 0.
  std::vector<bool> has_event;
};

struct MethodCounts {
  /// Methods go by their name alone, whatever their DSO. The result points into `hotspots`. Throws
  /// if the primary event has no samples.
  MethodCounts(const Hotspots& hotspots, const std::string& primary_event);

  /// The common ones in a fixed order, and then the rest by their first sample.
  std::vector<std::string_view> events;
  /// The index of the event that decides how hot a block is.
  size_t primary = 0;
  Counts total;
  std::unordered_map<std::string_view, Method> methods;
};

/// Annotates the pass `disassembly (after)` of each sampled method, and copies all else. Throws
/// Error, with the line, if the text is bad or for another architecture than the recordings'.
Buffer annotate_cfg(std::string_view cfg, const MethodCounts& counts, std::string_view architecture,
                    Warnings& warnings);

}  // namespace profmill::perf
