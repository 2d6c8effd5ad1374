// Instrumentation profiles, as a kind: see profile/kind.h.
#pragma once

#include "instr/accumulator.h"
#include "instr/model/names.h"
#include "instr/model/rewrite.h"
#include "profile/comparison.h"
#include "profile/kind.h"

namespace profmill::instr {

struct Kind {
  using Profile = instr::Profile;
  using Accumulator = instr::Accumulator;

  static constexpr ProfileKind id = ProfileKind::instr;
  static constexpr std::string_view description = "an instrumentation profile";

  static bool recognises(std::string_view start);
  static std::string_view suffix_of(Format format);
  static std::vector<OptionUse> options_in(const Job& job);
  static std::span<const Pass<Profile>> passes();
};

/// Says what a profile holds. Its functions must be hottest first.
void show(Profile profile, Codec codec, const ShowOptions& options, io::Sink& out,
          Warnings& warnings);

FunctionView public_view(const Function& function, const NameTable& names);

/// Pairs counters by name, hash and position; the profiles must share a name table.
/// Context-sensitive records count another build than the others, so only one sort is compared.
/// Throws if the profiles could not be merged.
Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options);

/// The edge overlap, which is of the context-sensitive records only if no other has a count.
double similarity_for_gate(const Profile& old_profile, const Profile& new_profile);

/// Reads a whole profile in the format that its content shows. Throws Error, with the place and
/// cause but without the path, if anything in it is bad.
ParsedInput read_input(io::InputStream& stream, const ReadContext& context);

/// Says once what the format cannot hold, and throws where that would make the profile wrong. For
/// text, leaves the functions in name order.
void fit_to_format(Profile& profile, const Target& target, Warnings& warnings);

void write_profile(const Profile& profile, const Target& target, io::Sink& sink);

}  // namespace profmill::instr
