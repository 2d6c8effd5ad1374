#include "report/text_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "util/strings.h"

namespace profmill::report {

std::string align(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) line += fmt::format("  {:>{}}", row[i], widths[i]);
    text.append(trim_end(line)).append("\n");
  }
  return text;
}

std::string percent(double fraction) {
  if (fraction > 0 && fraction < 1) fraction = std::clamp(fraction, 0.0001, 0.9999);
  return fmt::format("{:.2f}%", 100 * fraction);
}

}  // namespace profmill::report
