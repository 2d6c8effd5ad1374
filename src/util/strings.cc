#include "util/strings.h"

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include "util/fail.h"

namespace profmill {
namespace {

std::string escape(std::string_view bytes, bool escape_controls) {
  namespace utf = boost::locale::utf;
  std::string text;
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const char* end = next;
    const utf::code_point code = utf::utf_traits<char>::decode(end, bytes.end());
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    if ((control && escape_controls) || !utf::is_valid_codepoint(code)) {
      text += fmt::format("\\x{:02x}", static_cast<uint8_t>(*next++));
    } else {
      text.append(next, end);
      next = end;
    }
  }
  return text;
}

}  // namespace

void refuse_count(std::string_view text, const char* field) {
  if (is_digits(text)) fail("{} {} is too large: the limit is 2^64-1", field, quote(text));
  if (text.starts_with('-') && is_digits(text.substr(1)))
    fail("{} {} is negative", field, quote(text));
  fail("expected a whole number for {}, found {}", field, quote(text));
}

std::string as_utf8(std::string_view bytes) {
  return escape(bytes, false);
}

std::string printable(std::string_view bytes) {
  return escape(bytes, true);
}

std::string quote(std::string_view bytes) {
  constexpr size_t longest = 100;
  return fmt::format("'{}{}'", printable(bytes.substr(0, longest)),
                     bytes.size() > longest ? "..." : "");
}

std::string without_quotation(std::string_view message) {
  size_t start = message.starts_with('\'') ? 0 : message.find(" '");
  if (start == std::string_view::npos) return std::string(message);
  // What was expected may be in quotes too, and is no part of the file.
  constexpr std::string_view found = ", found '";
  if (message.substr(0, start).ends_with("expected") &&
      message.find(found) != std::string_view::npos)
    start = message.find(found);
  return fmt::format("{}(withheld){}", message.substr(0, message.find('\'', start)),
                     message.substr(message.rfind('\'') + 1));
}

std::string with_commas(Uint128 number) {
  std::string text = fmt::format("{}", number);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string count_of(Uint128 number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

}  // namespace profmill
