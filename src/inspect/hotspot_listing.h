#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "io/sink.h"

namespace profmill {

namespace perf {
struct Hotspots;
}

struct HotspotOptions {
  enum class Level : uint8_t { event, method, instruction };
  enum class Form : uint8_t { table, csv, json };

  /// By default methods or, with a pattern, their instructions.
  std::optional<Level> level;
  Form form = Form::table;
  /// Shows only the methods that match. Shares stay those of all.
  std::optional<std::string> method_pattern;
  /// How many rows a table shows per event. The other forms have all.
  std::optional<size_t> top;
};

/// Throws Error if the pattern matches no method.
void show_hotspots(perf::Hotspots hotspots, const HotspotOptions& options, io::Sink& out);

}  // namespace profmill
