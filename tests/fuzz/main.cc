// libFuzzer's entry point. The environment variable PROFMILL_FUZZ_TARGET picks the parser.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include <tbb/global_control.h>

#include "fuzz/targets.h"

namespace {

const profmill::fuzz::Target& chosen_target() {
  const char* const name = std::getenv("PROFMILL_FUZZ_TARGET");
  const auto targets = profmill::fuzz::targets();
  const auto target =
      std::ranges::find(targets, name != nullptr ? name : "", &profmill::fuzz::Target::name);
  if (target == targets.end()) throw std::invalid_argument("PROFMILL_FUZZ_TARGET names no target");
  return *target;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  static const profmill::fuzz::Target& target = chosen_target();
  try_input(target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
