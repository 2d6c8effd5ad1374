// Names are bytes from files that anyone may have written. These keep them text in each form.
#pragma once

#include <string>
#include <string_view>

namespace profmill {

/// Quoted as RFC 4180 asks, and with an apostrophe before what a spreadsheet would take as a
/// formula.
std::string csv_text(std::string_view bytes);

/// For an element or a quoted attribute.
std::string html_text(std::string_view bytes);

/// For a line or a table cell.
std::string markdown_text(std::string_view bytes);

}  // namespace profmill
