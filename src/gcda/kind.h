// GCC's counters, as a kind: see profile/kind.h. Its profiles are folders, and hold no names of
// functions.
#pragma once

#include "gcda/accumulator.h"
#include "gcda/adding.h"
#include "io/output_folder.h"
#include "profile/comparison.h"
#include "profile/kind.h"

namespace profmill::gcda {

struct Kind {
  using Profile = gcda::Profile;
  using Accumulator = gcda::Accumulator;

  static constexpr ProfileKind id = ProfileKind::gcda;
  static constexpr std::string_view description = "a folder of GCC's counters (.gcda)";

  static bool recognises(std::string_view start) { return is_file(start) || is_stream(start); }
  static std::string_view suffix_of(Format /*format*/) { return ""; }
  static std::vector<OptionUse> options_in(const Job& job) {
    return {{"--each-subfolder", job.selection.each_subfolder}};
  }
  static std::span<const Pass<Profile>> passes() { return {}; }
};

inline bool may_conflict(const Profile& /*profile*/) {
  return false;
}

/// Says what each object file holds.
void show(Profile profile, Codec codec, const ShowOptions& options, io::Sink& out,
          Warnings& warnings);

/// Its records are the arc counters of the functions that have run.
FunctionView public_view(const ObjectFile& object, const NameTable& names);

/// Pairs arc counters by their object file, their function's ident and flow, and their position.
Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options);

/// The edge overlap.
double similarity_for_gate(const Profile& old_profile, const Profile& new_profile);

/// Cuts the sites that are too full, and says what the files cannot hold.
void fit_to_format(Profile& profile, const Target& target, Warnings& warnings);

/// Throws Error if the folder has .gcda files that the profile would not replace.
void write_folder(const Profile& profile, io::OutputFolder& folder);

}  // namespace profmill::gcda
