#include <array>
#include <optional>

#include <fmt/format.h>

#include "perf/header.h"
#include "util/strings.h"

namespace profmill::perf {
namespace {

/// simpleperf lists the events that it knew as lines of `name,type,config`.
std::optional<std::string> listed_name(std::string_view lines, const Event& event) {
  const std::string ending = fmt::format(",{},{}", event.type, event.config);
  while (!lines.empty()) {
    const std::string_view line = take_until(lines, "\n");
    if (line.ends_with(ending)) return std::string(line.substr(0, line.size() - ending.size()));
  }
  return std::nullopt;
}

std::optional<std::string> well_known_name(const Event& event) {
  constexpr std::array hardware = {"cpu-cycles",
                                   "instructions",
                                   "cache-references",
                                   "cache-misses",
                                   "branch-instructions",
                                   "branch-misses",
                                   "bus-cycles",
                                   "stalled-cycles-frontend",
                                   "stalled-cycles-backend"};
  constexpr std::array software = {"cpu-clock",        "task-clock",       "page-faults",
                                   "context-switches", "cpu-migrations",   "minor-faults",
                                   "major-faults",     "alignment-faults", "emulation-faults"};
  constexpr std::array caches = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array accesses = {"loads", "stores", "prefetches"};
  constexpr std::array misses = {"load-misses", "store-misses", "prefetch-misses"};
  if (event.type == 0 && event.config < hardware.size()) return hardware[event.config];
  if (event.type == 1 && event.config < software.size()) return software[event.config];
  const uint64_t cache = event.config & 0xff;
  const uint64_t access = event.config >> 8 & 0xff;
  const uint64_t missed = event.config >> 16;
  if (event.type != 3 || cache >= caches.size() || access >= accesses.size() || missed > 1)
    return std::nullopt;
  return fmt::format("{}-{}", caches[cache], (missed == 1 ? misses : accesses)[access]);
}

}  // namespace

std::string Header::event_name(size_t event) const {
  if (event < described_names.size()) return described_names[event];
  const Event& attr = events[event];
  const std::optional<std::string> name =
      event_type_info.empty() ? well_known_name(attr) : listed_name(event_type_info, attr);
  if (!name) return "unknown";
  if (attr.excludes_kernel() == attr.excludes_user()) return *name;
  return *name + (attr.excludes_kernel() ? ":u" : ":k");
}

}  // namespace profmill::perf
