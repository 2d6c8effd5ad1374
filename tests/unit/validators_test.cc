// Each validator must notice what it is there for.

#include <gmock/gmock.h>

#include "job/merge.h"

namespace profmill {
namespace {

using testing::HasSubstr;

template <class Profile>
void breaks(std::string_view text, const char* invariant, void (*spoil)(Profile&)) {
  Buffer bytes;
  bytes.append(text);
  auto profile = std::get<Profile>(load_profile("text", {}, std::make_shared<NameTable>(), [&] {
                                     return io::decode(io::InputStream(std::move(bytes)));
                                   }).profile);
  check_valid(profile);
  spoil(profile);
  EXPECT_THAT([&] { check_valid(profile); },
              testing::ThrowsMessage<std::logic_error>(HasSubstr(invariant)));
}

TEST(Validators, OfSampleProfiles) {
  using sample::Profile;
  constexpr std::string_view text = "f:9:0\n 1: 4\n 2: 5 g:5\n";
  breaks<Profile>(text, "one key", [](Profile& p) { p.functions.push_back(p.functions[0]); });
  breaks<Profile>(text, "one function", [](Profile& p) { p.functions[0].tree.pop_back(); });
  breaks<Profile>(text, "sorted", [](Profile& p) { p.functions[0].tree[1].location = {3, 0}; });
  breaks<Profile>(text, "within its parent",
                  [](Profile& p) { p.functions[0].tree[2].set_size(3); });
  breaks<Profile>(text, "targets lie in lines",
                  [](Profile& p) { p.functions[0].tree[2].set_size(1); });
}

TEST(Validators, OfInstrumentationProfiles) {
  using instr::Profile;
  constexpr std::string_view text = ":ir\nf\n1\n1\n9\n1\n0\n1\n2\ng:5\nh:4\n";
  breaks<Profile>(text, "one name", [](Profile& p) { p.functions.push_back(p.functions[0]); });
  breaks<Profile>(text, "has counters",
                  [](Profile& p) { p.functions[0].records[0].counters.clear(); });
  breaks<Profile>(text, "account for",
                  [](Profile& p) { p.functions[0].records[0].values.pop_back(); });
  breaks<Profile>(text, "falling count",
                  [](Profile& p) { p.functions[0].records[0].values[1].count = 6; });
}

TEST(Validators, OfAccounts) {
  Account account;
  account.credit({.source = 0, .samples = 3});
  account.settle({.samples = 6});
  account.check_valid({.samples = 6});
  EXPECT_THROW(account.check_valid({.samples = 5}), std::logic_error);
  account.credit({.source = 1, .samples = 1});
  EXPECT_THROW(account.check_valid({.samples = 6}), std::logic_error);
}

TEST(TheCheckBeforeWriting, FailsOnANameThatAPassHasMissed) {
  const std::vector<std::string> patterns = {"other", "Secret"};
  const Redaction redaction(rules_from("--redact", patterns), false);
  sample::Profile profile{.names = std::make_shared<NameTable>()};
  profile.symbols = {profile.names->intern("pub")};
  redaction.require_absent(list_names(profile), *profile.names);
  profile.symbols.push_back(profile.names->intern("_Z6Secretv"));
  EXPECT_THAT([&] { redaction.require_absent(list_names(profile), *profile.names); },
              testing::ThrowsMessage<Error>(
                  "the result still has a name that --redact pattern 2 matches (in: symbol list)"));
}

}  // namespace
}  // namespace profmill
