// Instrumentation profiles, as a kind: see profile/kind.h.
#pragma once

#include "instr/accumulator.h"
#include "instr/formats/table.h"
#include "instr/inspect/compare.h"
#include "instr/model/names.h"
#include "instr/model/rewrite.h"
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

}  // namespace profmill::instr
