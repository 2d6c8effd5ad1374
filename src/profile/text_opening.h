#pragma once

#include <string_view>

#include "io/codec.h"

namespace profmill::io {

/// What to write before a text profile's first name: a comment line, if the name could pass for the
/// signature of another kind of file. Most of those start with a byte that no UTF-8 character does.
inline std::string_view opening_before(std::string_view name) {
  const auto first = static_cast<unsigned char>(name.empty() ? ' ' : name.front());
  const bool is_misleading = (first >= 0x80 && first < 0xc0) || first >= 0xf8 || name == "---" ||
                             name.starts_with("PK\x03\x04") ||
                             codec_of_content(name) != Codec::none;
  return is_misleading ? "# A text profile\n" : "";
}

}  // namespace profmill::io
