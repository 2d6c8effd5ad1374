// Seeded profiles of each kind, through each format and beside llvm-profdata.

#include "support/program_test.h"
#include "support/random_profile.h"

namespace profmill::test {
namespace {

constexpr uint64_t seeds = 6;

struct ProfileKind {
  const char* name;
  ProfileShape shape;

  friend std::ostream& operator<<(std::ostream& out, const ProfileKind& kind) {
    return out << kind.name;
  }
};

class SampleProperties : public ProgramTest, public ::testing::WithParamInterface<ProfileKind> {
 protected:
  const ProfileShape& shape = GetParam().shape;

  void write_inputs(uint64_t seed) const {
    write("a", random_profile(2 * seed, shape));
    write("b", random_profile(2 * seed + 1, shape));
  }

  /// `compare` can leave out what llvm-profdata settles by the order of a hash table.
  void agrees(const std::string& arguments, const std::string& compare = "cat") const {
    EXPECT_EQ(
        output_of(fmt::format("profmill merge --text {} | {}", arguments, compare)),
        output_of(fmt::format("$LLVM merge --sample --text {} -o - | {}", arguments, compare)))
        << arguments;
  }
};

INSTANTIATE_TEST_SUITE_P(
    All, SampleProperties,
    ::testing::Values(ProfileKind{"plain", {}}, ProfileKind{"exact", {.exact_totals = true}},
                      ProfileKind{"vtables", {.vtables = true}},
                      ProfileKind{"probes", {.probes = true}},
                      ProfileKind{"preinlined", {.probes = true, .attributes = true}},
                      ProfileKind{"contexts", {.contexts = true, .attributes = true}},
                      ProfileKind{"probe_contexts", {.contexts = true, .probes = true}}),
    ::testing::PrintToStringParamName());

TEST_P(SampleProperties, EachFormatRoundTripsAllThatItHolds) {
  std::vector<std::string> formats = {"--text", "--extbinary", "--compress-all-sections"};
  if (!shape.contexts) formats.emplace_back("--split-layout");
  if (!shape.contexts && !shape.probes && !shape.vtables) formats.emplace_back("--binary");
  if (shape.exact_totals) {
    for (const char* version : {"legacy", "1", "2", "3"})
      formats.push_back(fmt::format("--gcov-version {}", version));
  }
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    const std::string text = merged(random_profile(seed, shape));
    for (const std::string& format : formats) {
      EXPECT_EQ(
          succeeds(fmt::format("profmill merge in -q {0} -o p; profmill merge p -q {0} | cmp - p",
                               format))
              .err,
          "");
      EXPECT_EQ(output_of("profmill merge p --text"), text) << format;
    }
    succeeds(
        "profmill merge in --use-md5 | profmill merge - -o md5; profmill merge md5 --text | "
        "profmill merge - | cmp - md5");
  }
}

TEST_P(SampleProperties, MergingAgreesWithLlvm) {
  REQUIRE("$LLVM");
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    write_inputs(seed);
    agrees("a --weighted-input=3,b --weighted-input=2,a");
    agrees("a b --function '[1-5]v' --no-function 'c2'");
  }
}

TEST_P(SampleProperties, EachToolReadsTheOthersFiles) {
  REQUIRE("$LLVM");
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    write_inputs(seed);
    // Where contexts of one function differ in checksum, LLVM's summary takes any of them.
    if (shape.contexts) succeeds("sed -i 's/Checksum: 7/Checksum: 11/' a b");
    for (const char* options : {"", "--use-md5", "--compress-all-sections"}) {
      succeeds(fmt::format(
          R"(
        $LLVM merge --sample a b {0} --extbinary-write-vtable-type-prof={1} -o theirs
        profmill merge a b {0} -o ours
        $LLVM merge --sample --text theirs -o expected
        $LLVM merge --sample --text ours -o - | cmp - expected
        profmill merge --text theirs | cmp - expected
        summary() {{ $LLVM show --sample --detailed-summary "$1" | tail -22; }}
        for p in ours theirs; do summary $p >$p.summary; done; cmp ours.summary theirs.summary
        if ! {2}; then cmp ours theirs; fi)",
          options, shape.vtables,
          shape.probes || shape.contexts || std::string_view(options).starts_with("--compress")));
    }
  }
}

TEST_P(SampleProperties, LayoutsAgreeWithLlvm) {
  REQUIRE("$LLVM");
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    // With one checksum, since which of two wins is not defined there.
    write("a", replaced(random_profile(seed, shape), "Checksum: 7", "Checksum: 11"));
    agrees("a --convert-sample-profile-layout=flat",
           shape.contexts ? "cat" : "grep -v -e Attributes -e vtables");
    agrees("a --sample-trim-cold-context");
    if (!shape.contexts) continue;
    agrees("a --convert-sample-profile-layout=nest", "grep -v '^ !Attributes'");
    agrees("a --convert-sample-profile-layout=nest --generate-merged-base-profiles",
           "grep -v Attributes");
    for (const char* more :
         {"", "--sample-trim-cold-context", "--sample-frame-depth-for-cold-context=2"}) {
      agrees(
          fmt::format("a --sample-merge-cold-context --profile-summary-cold-count=3000 {}", more));
    }
  }
}

}  // namespace
}  // namespace profmill::test
