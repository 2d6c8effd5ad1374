// The two ways from counted instructions to the functions of a profile: by the lines of the debug
// information, or by pseudo-probes.
#pragma once

#include <cstdint>
#include <vector>

#include "elf/probes.h"
#include "sample/generation/execution.h"
#include "sample/model/profile.h"

namespace profmill::sample {

struct CountedCode {
  const elf::Program& program;
  const Bodies& bodies;
  const Execution& execution;
  NameTable& names;
  /// The profile will be written in GCC's format.
  bool is_for_gcc = false;
};

struct Generated {
  /// By body. Linkers can fold several functions with probes into one.
  std::vector<std::vector<Function>> functions;
  /// Some function of Clang does not say on which line it starts.
  bool lacks_start_lines = false;
};

Generated functions_from_lines(const CountedCode& code, elf::SourceMap& sources);
Generated functions_from_probes(const CountedCode& code, const elf::Probes& probes);

}  // namespace profmill::sample
