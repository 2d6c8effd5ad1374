// Sample profiles, as a kind: see profile/kind.h.
#pragma once

#include "profile/kind.h"
#include "sample/accumulator.h"
#include "sample/formats/table.h"
#include "sample/inspect/compare.h"
#include "sample/model/names.h"
#include "sample/model/respell.h"
#include "sample/model/rewrite.h"

namespace profmill::sample {

struct Kind {
  using Profile = sample::Profile;
  using Accumulator = sample::Accumulator;

  static constexpr ProfileKind id = ProfileKind::sample;
  static constexpr std::string_view description = "a sample profile";

  static bool recognises(std::string_view start);
  static std::string_view suffix_of(Format format);
  static std::vector<OptionUse> options_in(const Job& job);
  static std::span<const Pass<Profile>> passes();
};

inline bool may_conflict(const Profile& profile) {
  return profile.properties.probes;
}

inline bool has_hashed_input(const Profile& profile) {
  return profile.properties.hashed;
}

inline std::vector<NameId>* symbol_list(Profile& profile) {
  return &profile.symbols;
}

/// Says what a profile holds. Its functions must be hottest first.
void show(Profile profile, Codec codec, const ShowOptions& options, io::Sink& out,
          Warnings& warnings);

FunctionView public_view(const Function& function, const NameTable& names);

}  // namespace profmill::sample
