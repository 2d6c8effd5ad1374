#include "text/escape.h"

#include <cctype>

#include <boost/algorithm/string/replace.hpp>

#include "util/strings.h"

namespace profmill {

std::string csv_text(std::string_view bytes) {
  std::string text = printable(bytes);
  if (trim(text).find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",\"") == std::string::npos) return text;
  return '"' + boost::algorithm::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string html_text(std::string_view bytes) {
  std::string text;
  for (const char c : printable(bytes)) {
    switch (c) {
      case '&':
        text += "&amp;";
        break;
      case '<':
        text += "&lt;";
        break;
      case '>':
        text += "&gt;";
        break;
      case '"':
        text += "&quot;";
        break;
      default:
        text += c;
    }
  }
  return text;
}

std::string markdown_text(std::string_view bytes) {
  const std::string html = html_text(bytes);
  std::string text;
  for (size_t i = 0; i < html.size(); ++i) {
    const std::string_view rest = std::string_view(html).substr(i);
    // An underscore before a letter or digit cannot end emphasis, and names are full of those.
    const bool ends_emphasis =
        rest[0] == '_' &&
        (rest.size() == 1 || std::isalnum(static_cast<unsigned char>(rest[1])) == 0);
    const bool makes_link = rest.starts_with("://") || (rest[0] == '.' && text.ends_with("www"));
    if (ends_emphasis || makes_link ||
        std::string_view("\\`*[]|~$#@").find(rest[0]) != std::string_view::npos)
      text += '\\';
    text += rest[0];
  }
  return text;
}

}  // namespace profmill
