// What the text forms of a recording share.
#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/algorithm/hex.hpp>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill::perf {

inline bool is_comment(std::string_view trimmed_line) {
  return trimmed_line.starts_with("//") || trimmed_line.starts_with('#');
}

/// Up to `count` of the first lines that are neither blank nor comments, trimmed.
inline std::vector<std::string_view> first_lines(std::string_view text, size_t count) {
  consume(text, byte_order_mark);
  std::vector<std::string_view> lines;
  while (!text.empty() && lines.size() < count) {
    const std::string_view line = trim(take_until(text, "\n"));
    if (!line.empty() && !is_comment(line)) lines.push_back(line);
  }
  return lines;
}

/// With or without `0x`.
inline std::optional<uint64_t> try_address(std::string_view text) {
  consume(text, "0x");
  return parse_number(text, 16);
}

inline uint64_t parse_address(std::string_view text) {
  const std::optional<uint64_t> address = try_address(text);
  if (!address) [[unlikely]]
    fail("expected an address in hexadecimal, found {}", quote(text));
  return *address;
}

inline std::string parse_build_id(std::string_view text) try {
  consume(text, "0x");
  std::string id;
  boost::algorithm::unhex(text, std::back_inserter(id));
  return id;
} catch (const boost::algorithm::hex_decode_error&) {
  fail("expected a build id in hexadecimal, found {}", quote(text));
}

}  // namespace profmill::perf
