// The format that compilers read: a summary, and a hash table of records by name.
#pragma once

#include <string_view>

#include "instr/formats/raw.h"
#include "io/sink.h"

namespace profmill::instr {

inline constexpr std::string_view indexed_magic = "\xfflprofi\x81";

namespace first_version_with {
inline constexpr unsigned memprof = 8;
inline constexpr unsigned binary_ids = 9;
inline constexpr unsigned traces = 10;
inline constexpr unsigned bitmaps = 11;
inline constexpr unsigned vtables = 12;
inline constexpr unsigned packed_bitmaps = 14;
}  // namespace first_version_with

ParsedInput read_indexed(std::string_view bytes, const ReadContext& context);

/// The version must be able to hold the profile's bitmaps, vtable sites, traces and MemProf
/// section.
void write_indexed(const Profile& profile, unsigned version, io::Sink& sink);

}  // namespace profmill::instr
