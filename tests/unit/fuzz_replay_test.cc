#include <filesystem>
#include <random>

#include <gtest/gtest.h>

#include "fuzz/targets.h"
#include "io/file.h"

namespace profmill::fuzz {
namespace {

/// Files named `seed-*` are good examples; the others once showed a fault.
TEST(FuzzReplay, EveryKeptInputAndSomeDamageToItIsHandled) {
  for (const Target& target : targets()) {
    size_t seeds = 0;
    for (const auto& file : std::filesystem::directory_iterator(
             std::filesystem::path(PROFMILL_SOURCE_DIR) / "tests/fuzz/corpus" / target.name)) {
      SCOPED_TRACE(file.path());
      const std::string bytes(io::read_file(file.path()).view());
      const bool accepted = try_input(target, bytes);
      if (!file.path().filename().native().starts_with("seed-")) continue;
      EXPECT_TRUE(accepted);
      ++seeds;
      std::mt19937_64 random(bytes.size());
      for (int round = 0; round < 100; ++round) {
        std::string damaged = bytes;
        damaged[random() % bytes.size()] = static_cast<char>(round % 2 == 0 ? 0xff : random());
        EXPECT_NO_THROW(try_input(target, damaged)) << "round " << round;
      }
    }
    EXPECT_GT(seeds, 0) << target.name;
  }
}

}  // namespace
}  // namespace profmill::fuzz
