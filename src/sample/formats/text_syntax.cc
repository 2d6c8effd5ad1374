#include "sample/formats/text_syntax.h"

#include <algorithm>

#include "util/fail.h"

namespace profmill::sample {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Whether a person meant `text` as a number, though it may be `-5`, `1.5` or `1,000`. Such a field
/// must be refused, not taken as part of a name.
bool looks_numeric(std::string_view text) {
  return starts_like_count(text) && is_digit(text.back()) &&
         (is_digits(text) || text.find_first_not_of("0123456789.,_'eE+-") == npos);
}

/// Whether `text` starts as an indented line does: `3: ` or `3.1: `.
bool starts_with_location(std::string_view text) {
  return !take_while(text, is_in_location).empty() && text.starts_with(": ");
}

/// The position of the colon that ends the first name in `list`.
size_t find_count(std::string_view list) {
  for (size_t colon = list.find(':'); colon != npos; colon = list.find(':', colon + 1)) {
    const std::string_view rest = list.substr(colon + 1);
    const auto* const end =
        std::ranges::find_if(rest, [](char c) { return is_blank(c) || c == ':'; });
    if ((end == rest.end() || *end != ':') && looks_numeric({rest.begin(), end})) return colon;
  }
  return npos;
}

}  // namespace

std::optional<Location> try_take_location(std::string_view& text) {
  uint32_t line = 0;
  uint32_t discriminator = 0;
  std::from_chars_result read = std::from_chars(text.begin(), text.end(), line);
  if (read.ec == std::errc() && read.ptr != text.end() && *read.ptr == '.')
    read = std::from_chars(read.ptr + 1, text.end(), discriminator);
  if (read.ec != std::errc()) return std::nullopt;
  text = {read.ptr, text.end()};
  return Location(line, discriminator);
}

Location parse_location(std::string_view text) {
  std::string_view rest = text;
  const std::optional<Location> location = try_take_location(rest);
  if (!location || !rest.empty()) {
    fail("expected a location, OFFSET or OFFSET.DISCRIMINATOR with 32 bits each, found {}",
         quote(text));
  }
  return *location;
}

Header parse_header(std::string_view line) {
  if (line.find('\r') != npos) fail("lines end in a lone carriage return; use LF or CRLF");
  if (starts_with_location(line)) fail("{} must be indented under a function", quote(line));
  const size_t last = line.rfind(':');
  if (last == npos || last == 0 || line[last - 1] == ':' || !looks_numeric(line.substr(last + 1))) {
    fail("expected a function header, NAME:TOTAL:HEAD, found {}", quote(line));
  }
  const std::string_view front = line.substr(0, last);
  const size_t middle = front.rfind(':');
  if (middle == npos || !looks_numeric(trim(front.substr(middle + 1)))) {
    return {front, parse_count(line.substr(last + 1), "the total")};
  }
  if (middle == 0) fail("the function header {} has no name", quote(line));
  return {front.substr(0, middle), parse_count(front.substr(middle + 1), "the total"),
          parse_count(line.substr(last + 1), "the head count")};
}

NamedCount take_named_count(std::string_view& list) {
  const size_t colon = find_count(list);
  if (colon == npos || colon == 0) fail("expected NAME:COUNT, found {}", quote(list));
  const std::string_view name = list.substr(0, colon);
  const auto* const end = std::find_if(name.end(), list.end(), is_blank);
  const uint64_t count = parse_count({name.end() + 1, end}, "the target's count");
  list = trim({end, list.end()});
  return {name, count};
}

NamePlaces places_fit_for(std::string_view name) {
  if (name.empty() || is_blank(name.front()) || name.find('\n') != npos || name.find('\0') != npos)
    return 0;
  const size_t count = find_count(name);
  const bool has_return = name.find('\r') != npos;
  NamePlaces places = 0;
  const auto allow_unless = [&](NamePlaces place, bool is_misread) {
    if (!is_misread) places |= place;
  };
  allow_unless(place::header, has_return || name.starts_with('#') ||
                                  name.starts_with(byte_order_mark) || is_context(name) ||
                                  starts_with_location(name));
  allow_unless(place::frame, has_return || name.find(':') != npos || name.find(" @") != npos);
  allow_unless(place::inlinee,
               name.starts_with("vtables ") || (starts_like_count(name) && !is_digits(name)));
  allow_unless(place::target, count != npos && name.find_first_of(" \t\r", count) != npos);
  return places;
}

}  // namespace profmill::sample
