#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/counts.h"

namespace profmill {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline constexpr size_t longest_line = size_t{64} << 20;

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

inline bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

inline bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

inline std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return trim_end(text);
}

/// Removes `prefix` from `text`, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes and returns what comes before the first `separator`, or everything if there is none.
inline std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + separator.size()));
  return part;
}

/// Removes and returns the leading bytes for which `holds` is true.
template <class Predicate>
std::string_view take_while(std::string_view& text, const Predicate& holds) {
  const std::string_view start(text.begin(), std::ranges::find_if_not(text, holds));
  text.remove_prefix(start.size());
  return start;
}

/// Whether the last line has data but no line end, as in a file that was cut.
inline bool ends_within_line(std::string_view text) {
  const std::string_view line = trim(text.substr(text.rfind('\n') + 1));
  return !line.empty() && !line.starts_with('#') && !text.ends_with('\r');
}

/// The number that all of `text` spells, if it fits.
template <class Number = uint64_t>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

[[noreturn]] void refuse_count(std::string_view text, const char* field);

/// A count in decimal. Throws Error that names the `field` and says what is wrong with `text`.
inline uint64_t parse_count(std::string_view text, const char* field) {
  const std::optional<uint64_t> count = parse_number(text);
  if (!count) [[unlikely]]
    refuse_count(text, field);
  return *count;
}

/// `bytes` as valid UTF-8: any other byte becomes `\xNN`.
std::string as_utf8(std::string_view bytes);

/// The same, but control characters become `\xNN` too, so that it is safe on a terminal.
std::string printable(std::string_view bytes);

/// The start of `bytes`, printable and in quotes, for a message.
std::string quote(std::string_view bytes);

/// A reader's message without what it has quoted from the file. Even a part of a line may hold a
/// redacted name, or a piece of one that no pattern matches.
std::string without_quotation(std::string_view message);

/// 1234567 as "1,234,567".
std::string with_commas(Uint128 number);

/// "1 input", "2 inputs".
std::string count_of(Uint128 number, std::string_view noun);

}  // namespace profmill
