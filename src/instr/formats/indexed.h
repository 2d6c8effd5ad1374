// The format that compilers read: a summary, and a hash table of records by name.
#pragma once

#include <string_view>

#include "instr/model/parsed_input.h"
#include "io/sink.h"

namespace profmill::instr {

inline constexpr std::string_view indexed_magic = "\xfflprofi\x81";

namespace first_version_with {
inline constexpr unsigned memprof = 8;
inline constexpr unsigned binary_ids = 9;
inline constexpr unsigned traces = 10;
inline constexpr unsigned bitmaps = 11;
inline constexpr unsigned vtables = 12;
}  // namespace first_version_with

ParsedInput read_indexed(std::string_view bytes, NameTable& names);

/// The version must be able to hold the profile's bitmaps and vtable sites.
void write_indexed(const Profile& profile, unsigned version, io::Sink& sink);

}  // namespace profmill::instr
