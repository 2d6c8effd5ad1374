#include "profile/showing.h"

#include <fmt/ranges.h>

#include "text/table.h"
#include "util/strings.h"

namespace profmill {

std::string cutoff_table(const std::vector<CutoffRow>& cutoffs) {
  std::vector<TextRow> rows = {{"  share of the total", "in counts", "of at least"}};
  for (const CutoffRow& row : cutoffs) {
    rows.push_back({fmt::format("  {}%", row.cutoff / 1e4), with_commas(row.counts),
                    with_commas(row.minimum)});
  }
  return align(rows);
}

std::string format_text(std::string_view format, std::string_view version, Codec codec) {
  std::string text(format);
  if (!version.empty()) text += fmt::format(", version {}", version);
  if (codec != Codec::none) text += fmt::format(", compressed with {}", name_of(codec));
  return text;
}

std::string flags_text(const std::vector<std::string_view>& flags) {
  return flags.empty() ? "none" : fmt::format("{}", fmt::join(flags, ", "));
}

}  // namespace profmill
