// LLVM's text format for instrumentation profiles: one item per line.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "instr/model/names.h"
#include "instr/model/parsed_input.h"
#include "io/sink.h"

namespace profmill::instr {

/// How text spells a target that has no name.
inline constexpr std::string_view unknown_target = "** External Symbol **";

struct Directive {
  std::string_view name;
  uint64_t flags;
  std::string_view comment;
};

/// In the order in which they are written.
inline constexpr std::array<Directive, 5> directives = {{
    {":csir", flag::context_sensitive | flag::ir, "CSIR level Instrumentation Flag"},
    {":ir", flag::ir, "IR level Instrumentation Flag"},
    {":entry_first", flag::entry_first, "Always instrument the function entry block"},
    {":instrument_loop_entries", flag::loop_entries, "Always instrument the loop entry blocks"},
    {":single_byte_coverage", flag::byte_coverage, "Instrument block coverage"},
}};

inline constexpr std::string_view traces_directive = ":temporal_prof_traces";

/// Whether text that starts so opens with a directive, or with a name and a hash.
bool is_text(std::string_view start);

ParsedInput read_text(std::string_view text, NameTable& names);

/// Whether `comment`, which is without its `#`, is one of those that are written between the items.
bool is_standard_comment(std::string_view comment);

/// Throws for a name that would not read back as itself.
void require_fit_for_text(const Profile& profile);

/// Appends one record. `next_name` is that of the record which will follow, if any.
void write_text_record(NameId name, const RecordView& record, std::string_view next_name,
                       const NameTable& names, const TargetNames& targets, Buffer& out);

/// Writes the functions in their order. An unnamed target is written as an unknown one.
void write_text(const Profile& profile, io::Sink& sink);

}  // namespace profmill::instr
