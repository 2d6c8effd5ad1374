// Where names end in a text profile. Names may hold colons and spaces, so this takes care:
//
//   ns::f(int, char):300:10          a header is cut at its last two colons
//    2: 150 ns::g(int, char):90 h:6  a target ends at the first colon that a whole number follows
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sample/model/tree.h"
#include "util/strings.h"

namespace profmill::sample {

struct NamedCount {
  std::string_view name;
  uint64_t count = 0;
};

struct Header {
  std::string_view name;
  uint64_t total = 0;
  uint64_t head = 0;
};

/// Removes `3` or `3.1` from the start of `text`, if one is there and fits.
std::optional<Location> try_take_location(std::string_view& text);

/// These throw Error, without a place, for text of another shape.

Location parse_location(std::string_view text);
Header parse_header(std::string_view line);

/// Removes the first `NAME:COUNT` from `list`, with the blanks after it.
NamedCount take_named_count(std::string_view& list);

/// Whether the text after a location is meant as a count, and so is no inlinee.
inline bool starts_like_count(std::string_view text) {
  if (!consume(text, "-")) consume(text, "+");
  return !text.empty() && is_digit(text.front());
}

inline bool is_in_location(char c) {
  return is_digit(c) || c == '.';
}

inline bool is_context(std::string_view name) {
  return name.starts_with('[') && name.ends_with(']');
}

/// A set of the places where a name can stand.
using NamePlaces = uint8_t;

namespace place {
inline constexpr NamePlaces header = 1;
inline constexpr NamePlaces frame = 2;
inline constexpr NamePlaces inlinee = 4;
inline constexpr NamePlaces target = 8;
}  // namespace place

/// Those from which the name would read back as itself.
NamePlaces places_fit_for(std::string_view name);

}  // namespace profmill::sample
