// Sample profiles, as a kind: see profile/kind.h.
#pragma once

#include "profile/comparison.h"
#include "profile/kind.h"
#include "sample/accumulator.h"
#include "sample/generation/generate.h"
#include "sample/model/names.h"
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

/// Pairs line counts by function, inline path and location. The profiles must share a name table.
/// Throws if only one has contexts or probes.
Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options);

/// The lower of the similarity and the overlap of functions.
double similarity_for_gate(const Profile& old_profile, const Profile& new_profile);

/// Reads a whole profile in the format that its content shows. Throws Error, with the place and
/// cause but without the path, if anything in it is bad.
Profile read_profile(io::InputStream& stream, const AccumulatorSetup& setup, Warnings& warnings);

/// Sets the flags that the target asks for, changes the profile to what the format can hold, and
/// says once what is lost. Throws if the result would be of no use.
void fit_to_format(Profile& profile, const Target& target, Warnings& warnings);

/// Writes a profile that has been fitted to the target.
void write_profile(const Profile& profile, const Target& target, io::Sink& sink);

std::function<std::string(std::string_view)> spelling_in(const Profile& profile,
                                                         const Target& target);
std::optional<std::string> imports_of(const Profile& profile);

}  // namespace profmill::sample
