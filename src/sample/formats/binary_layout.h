// The numbers of LLVM's binary formats.
#pragma once

#include <cstdint>
#include <string_view>

namespace profmill::sample::binary {

/// "SPROF42" and a byte for the format, as one ULEB128 number.
inline constexpr std::string_view extbinary_magic = "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53";
inline constexpr std::string_view raw_magic = "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53";
inline constexpr std::string_view compact_magic = "\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53";
/// The one that is written. The next is read too, and differs only by sections and flags.
inline constexpr uint64_t version = 103;
inline constexpr uint64_t newest_version = 104;

enum class Section : uint64_t {
  summary = 1,
  names = 2,
  symbols = 3,
  offsets = 4,
  metadata = 5,
  contexts = 6,
  functions = 32,  ///< This and all higher types hold functions.
};

/// Section flags. The low half is common to all types, and the high half depends on the type.
namespace flag {

constexpr uint64_t bit(unsigned number) {
  return uint64_t{1} << number;
}

inline constexpr uint64_t compressed = bit(0);
inline constexpr uint64_t flat = bit(1);

inline constexpr uint64_t summary_partial = bit(32);
inline constexpr uint64_t summary_contexts = bit(33);
inline constexpr uint64_t summary_flow_sensitive = bit(34);
inline constexpr uint64_t summary_preinlined = bit(36);
inline constexpr uint64_t summary_vtables = bit(37);

inline constexpr uint64_t names_md5 = bit(32);
inline constexpr uint64_t names_fixed_length = bit(33);
inline constexpr uint64_t names_unique_suffixes = bit(34);
inline constexpr uint64_t names_eytzinger = bit(35);

inline constexpr uint64_t symbols_md5 = bit(32);

inline constexpr uint64_t offsets_in_context_order = bit(32);
inline constexpr uint64_t offsets_eytzinger = bit(33);

inline constexpr uint64_t metadata_checksums = bit(32);
inline constexpr uint64_t metadata_attributes = bit(33);

}  // namespace flag
}  // namespace profmill::sample::binary
