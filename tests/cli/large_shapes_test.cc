// Inputs that are large in one unusual way take paths of their own, which must give the same
// result.

#include "io/codecs/deflate.h"
#include "support/program_test.h"

namespace profmill::test {
namespace {

using LargeShapes = ProgramTest;

/// All the numbers below 20,011, in no order.
constexpr unsigned count = 20'011;
unsigned shuffled(unsigned i) {
  return i * 7919 % count;
}

TEST_F(LargeShapes, ManyContextsOfOneFunctionAddUp) {
  for (const char* checksum : {"", " !CFGChecksum: 7\n"}) {
    std::string contexts;
    std::string flat = fmt::format("leaf:{0}:0\n 1: {0}", 5 * count);
    for (unsigned i = 0; i < count; ++i) {
      contexts += fmt::format("[c{}:1 @ leaf]:5:0\n 1: 5 t{}:5\n{}", i, shuffled(i), checksum);
      flat += fmt::format(" t{}:5", i);
    }
    if (*checksum != '\0') contexts += "[d:1 @ leaf]:1:0\n 1: 1 other:1\n !CFGChecksum: 8\n";
    EXPECT_TRUE(merged(contexts, "--convert-sample-profile-layout=flat") ==
                merged(flat + "\n" + checksum));
  }
}

TEST_F(LargeShapes, ManyHashesOfOneNameAddUpAndTheFirstWinsAConflict) {
  std::string first;
  std::string second = "f\n9\n2\n1\n1\n\n";
  std::string sum;
  for (unsigned i = 0; i < count; ++i) {
    first += fmt::format("f\n{}\n1\n5\n\n", shuffled(i));
    if (i != 9) second += fmt::format("f\n{}\n1\n2\n\nf\n{}\n1\n1\n\n", i, count + shuffled(i));
    sum += fmt::format("f\n{}\n1\n{}\n\n", i, i == 9 ? 5 : 7);
    if (i != 9) sum += fmt::format("f\n{}\n1\n1\n\n", count + shuffled(i));
  }
  write("first", first);
  write("second", second);
  write("sum", sum);
  succeeds(R"(profmill merge sum -o expected; profmill merge first second -o out; cmp out expected
    for i in 0 1; do profmill merge first second -o joined --shard $i/2; done
    profmill merge first second -o joined --join 2; cmp joined expected)");
}

TEST_F(LargeShapes, RepeatsOfOneFunctionAddUp) {
  EXPECT_EQ(output_of(R"(awk 'BEGIN { for (i = 0; i < 500000; ++i) print "f:1:1\n 1: 1" }' |
                         profmill merge - --text)"),
            "f:500000:500000\n 1: 500000\n");
}

TEST_F(LargeShapes, SectionsOfSeveralPiecesAreOneZlibStream) {
  REQUIRE("$LLVM");
  succeeds(R"(awk 'BEGIN { for (i = 0; i < 60000; ++i)
      printf "%s%d_%d:%d:1\n 1: %d\n", "a_rather_long_name_that_fills_the_table_", i, rand() * 1e9, i + 1, i + 1 }' >in
    for j in 1 3; do profmill merge in --compress-all-sections -j $j -o $j; done; cmp 1 3
    $LLVM merge --sample --text 1 -o - | cmp - <(profmill merge in --text))");
}

/// Text gives compressed blocks and noise stored ones, and each seed ends them at another bit.
TEST(DeflateBlock, PiecesJoinWhereverTheirLastBlockEnds) {
  for (uint32_t seed = 1; seed <= 12; ++seed) {
    std::string plain((size_t{1} << 20) + seed - 1, '\0');
    for (uint32_t state = seed; char& byte : plain) {
      state = state * 1664525 + 1013904223;
      byte = static_cast<char>(state >> (seed % 4 == 0 ? 24 : 27));
    }
    const Buffer stored = io::deflate_block(plain);
    ByteCursor in(stored.view());
    EXPECT_TRUE(io::inflate_block(in, stored.size(), plain.size()).view() == plain) << seed;
  }
}

}  // namespace
}  // namespace profmill::test
