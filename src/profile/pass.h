// A pass changes a profile and does nothing else. The driver, in job/pass_driver.h, then measures
// the functions, sorts them and enters the step in the ledger.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "elf/binaries.h"
#include "names/binary_names.h"
#include "names/name_filter.h"
#include "names/redaction.h"
#include "names/stand_ins.h"
#include "profmill/job.h"
#include "profmill/ledger.h"
#include "util/parallel.h"

namespace profmill {

/// How a profile is to be written.
struct Target {
  Format format = Format::extbinary;
  const Encoding& encoding;
  /// Text as the ChromeOS scripts pass it on: no trailing spaces, and `!Flat` marks kept.
  bool like_scripts = false;
};

/// For turning recordings into functions.
struct GenerationContext {
  const Job& job;
  const elf::Binaries& binaries;
  /// Set if the output is for just this one of the profiled binaries.
  std::optional<uint32_t> binary;
  const Target& target;
  Ledger& ledger;
};

struct PassContext {
  const Passes& options;
  const NameFilter& filter;
  const Redaction& redaction;
  const Target& target;
  /// For warnings, and for what the patterns have matched.
  Ledger& ledger;
  /// For `--only-in`.
  const BinaryNames* only_in = nullptr;
};

/// An option, and whether a job has it.
using OptionUse = std::pair<std::string_view, bool>;

/// A row in a kind's table of passes.
template <class Profile>
struct Pass {
  /// That of its step in the ledger.
  std::string_view name;
  /// The functions are hottest first when it starts.
  void (*run)(Profile&, const PassContext&) = nullptr;
  /// The option that asks for it. A kind refuses the options that only other kinds have.
  OptionUse (*option)(const Passes&) = nullptr;
  /// If it is set, the pass runs only where this holds too.
  bool (*is_needed)(const Profile&, const PassContext&) = nullptr;
  bool follows_budgets = false;
};

/// Removes what has a stand-in, which is the second stage of redaction.
template <class Profile>
void remove_redacted(Profile& profile, const PassContext& /*context*/) {
  const NameTable& names = *profile.names;
  std::vector<uint8_t> is_redacted(names.size());
  for_each_index(is_redacted.size(), 4096, [&](size_t id) {
    is_redacted[id] = is_stand_in(names.text(static_cast<NameId>(id))) ? 1 : 0;
  });
  if (std::ranges::count(is_redacted, 1) > 0)
    remove_names(profile, [&](NameId name) { return is_redacted[index_of(name)] != 0; });
}

/// The rows for redacting and filtering, which every kind has. Redaction is the step `redact`,
/// unless only `--filter-scope all` asks for it.
template <class Profile, void (*Redact)(Profile&, const PassContext&) = remove_redacted<Profile>>
struct NamePasses {
  static OptionUse has_redact(const Passes& options) {
    return {"--redact", !options.redact_patterns.empty() || !options.redact_lists.empty()};
  }

  static constexpr Pass<Profile> redact = {"redact", Redact, has_redact};
  static constexpr Pass<Profile> filter = {
      .name = "filter",
      .run =
          [](Profile& profile, const PassContext& context) {
            if (context.options.drop_everywhere) return Redact(profile, context);
            context.ledger.matched_filters = filter_functions(profile, context.filter);
          },
      .is_needed =
          [](const Profile&, const PassContext& context) {
            return !context.filter.empty() ||
                   (context.redaction.is_active() && !has_redact(context.options).second);
          }};
  static constexpr Pass<Profile> only_in = {
      "only-in",
      [](Profile& profile, const PassContext& context) {
        parallel_erase_if(profile.functions, [&](const auto& function) {
          return !context.only_in->has(label_of(function, *profile.names).name, *profile.names);
        });
      },
      [](const Passes& options) { return OptionUse("--only-in", options.only_in.has_value()); }};
};

}  // namespace profmill
