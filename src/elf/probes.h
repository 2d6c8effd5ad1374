// With `-fpseudo-probe-for-profiling`, Clang marks each block and call with a numbered probe, and
// lists their addresses in two sections. A profile then counts probes in place of lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "elf/program.h"

namespace profmill::elf {

struct Probes {
  struct Description {
    std::string name;
    /// Of the function's control flow.
    uint64_t checksum = 0;
  };

  /// A function's body, or a call that is inlined into one.
  struct Scope {
    uint64_t name_hash = 0;
    /// The index of the scope that makes the call; for a body, its own.
    uint32_t caller = 0;
    /// The number of the call's probe.
    uint32_t call = 0;
  };

  struct Probe {
    uint64_t address = 0;
    uint32_t scope = 0;
    uint32_t number = 0;
    uint32_t discriminator = 0;
    bool is_call = false;
  };

  /// By the hash of the function's name.
  std::unordered_map<uint64_t, Description> descriptions;
  /// Each caller comes before its calls.
  std::vector<Scope> scopes;
  /// In the order of the file.
  std::vector<Probe> all;
};

/// The addresses of the symbols, by the hashes of their names.
using SymbolAddresses = std::unordered_map<uint64_t, uint64_t>;

/// Decodes the sections `.pseudo_probe_desc` and `.pseudo_probe`. Throws Error if one is damaged.
Probes parse_probes(std::string_view descriptions, std::string_view probes,
                    const SymbolAddresses& symbols);

/// None if the program was built without probes. Errors name the file.
std::optional<Probes> read_probes(const Program& program);

}  // namespace profmill::elf
