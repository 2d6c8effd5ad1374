#include "util/machine.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

#include <tbb/info.h>

#include "util/strings.h"

namespace profmill {
namespace {

namespace fs = std::filesystem;

/// The number that is word `index` of the file. "max", "-1" and a missing file all mean no limit.
std::optional<uint64_t> number_in(const fs::path& file, int index = 0) {
  std::ifstream in(file);
  std::string word;
  while (in >> word && index > 0) --index;
  return parse_number(word);
}

void limit_cores(Machine& machine, std::optional<uint64_t> quota, std::optional<uint64_t> period) {
  if (quota && period && *period > 0)
    machine.cores = std::clamp<size_t>((*quota + *period - 1) / *period, 1, machine.cores);
}

void limit_memory(Machine& machine, std::optional<uint64_t> limit) {
  machine.memory = std::min(machine.memory, limit.value_or(machine.memory));
}

/// Version 2 has one hierarchy, listed without controllers; version 1 has one per controller.
void apply_group(Machine& machine, std::string_view controllers, const fs::path& group) {
  if (controllers.empty()) {
    limit_cores(machine, number_in(group / "cpu.max"), number_in(group / "cpu.max", 1));
    limit_memory(machine, number_in(group / "memory.max"));
  } else if (controllers == "memory") {
    limit_memory(machine, number_in(group / "memory.limit_in_bytes"));
  } else if (controllers.starts_with("cpu")) {
    limit_cores(machine, number_in(group / "cpu.cfs_quota_us"),
                number_in(group / "cpu.cfs_period_us"));
  }
}

}  // namespace

Machine within_limits(Machine hardware, const fs::path& root) {
  Machine machine = hardware;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    std::string_view path = line;
    take_until(path, ":");
    const std::string_view controllers = take_until(path, ":");
    // Every group above ours limits it too.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    apply_group(machine, controllers, group);
    for (const fs::path& name : fs::path(path).relative_path())
      apply_group(machine, controllers, group /= name);
  }
  return machine;
}

const Machine& this_machine() {
  static const Machine machine =
      within_limits({static_cast<size_t>(tbb::info::default_concurrency()),
                     static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))},
                    "/");
  return machine;
}

}  // namespace profmill
