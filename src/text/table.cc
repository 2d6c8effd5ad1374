#include "text/table.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "util/strings.h"

namespace profmill {

std::string align(const std::vector<TextRow>& rows) {
  std::vector<size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) line += fmt::format("  {:>{}}", row[i], widths[i]);
    text.append(trim_end(line)).append("\n");
  }
  return text;
}

std::string percent(double fraction) {
  if (std::isnan(fraction)) return "-";
  if (fraction > 0 && fraction < 1) fraction = std::clamp(fraction, 0.0001, 0.9999);
  return fmt::format("{:.2f}%", 100 * fraction);
}

std::string section(std::string_view title, std::string_view lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n{}", title, lines);
}

}  // namespace profmill
