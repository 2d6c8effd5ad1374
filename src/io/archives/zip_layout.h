// A zip file, as PKWARE's APPNOTE.TXT describes it. All numbers are little-endian.
//
//   for each entry:  local header, name, extra fields, stored bytes, perhaps their sizes again
//   directory:       for each entry a central header, which says where its local header is
//   end:             for large files a zip64 record and its locator, and then the end record
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace profmill::io::zip {

inline constexpr std::string_view local_mark = "PK\3\4";
inline constexpr std::string_view central_mark = "PK\1\2";
inline constexpr std::string_view end_mark = "PK\5\6";
inline constexpr std::string_view wide_end_mark = "PK\6\6";
inline constexpr std::string_view locator_mark = "PK\6\7";

inline constexpr size_t local_header_size = 30;
inline constexpr size_t end_size = 22;
inline constexpr size_t wide_end_size = 56;
inline constexpr size_t locator_size = 20;

/// A field with this value has its real one in the zip64 extra field, or the zip64 record.
inline constexpr uint32_t see_wide_field = 0xffffffff;
inline constexpr uint16_t wide_field_tag = 0x0001;

inline constexpr uint16_t encrypted_flag = 1 << 0;
inline constexpr uint16_t sizes_follow_flag = 1 << 3;
inline constexpr uint16_t utf8_flag = 1 << 11;

/// The upper byte of "version made by". On Unix, the upper half of the attributes is the mode.
inline constexpr unsigned made_on_unix = 3;

enum class Method : uint16_t {  // NOLINT(performance-enum-size): as wide as the field
  store = 0,
  deflate = 8,
  bzip2 = 12,
  lzma = 14,
  zstd = 93,
  xz = 95,
};

}  // namespace profmill::io::zip
