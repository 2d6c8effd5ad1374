#include "report/text_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  if (std::isnan(fraction)) return "-";
  if (fraction > 0 && fraction < 1) fraction = std::clamp(fraction, 0.0001, 0.9999);
  return fmt::format("{:.2f}%", 100 * fraction);
}

std::string section(std::string_view title, std::string_view lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n{}", title, lines);
}

std::string cutoff_table(const std::vector<CutoffRow>& cutoffs) {
  std::vector<Row> rows = {{"  share of the total", "in counts", "of at least"}};
  for (const CutoffRow& row : cutoffs) {
    rows.push_back({fmt::format("  {}%", row.cutoff / 1e4), with_commas(row.counts),
                    with_commas(row.minimum)});
  }
  return align(rows);
}

std::string kept(const Change& change) {
  return fmt::format("{} of {}", with_commas(change.after), with_commas(change.before));
}

double rank_of(double retained) {
  return std::isnan(retained) ? -1 : retained;
}

std::vector<size_t> source_order(const Ledger& ledger) {
  std::vector<size_t> order(ledger.sources.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    const SourceRecord& source = ledger.sources[i];
    return source.inputs.after < source.inputs.before ? source.retained()
                                                      : std::numeric_limits<double>::infinity();
  });
  return order;
}

std::string shown_name(const Fate& fate) {
  return fate.is_redacted && fate.name.empty() ? "(redacted)" : fate.name;
}

std::string sources_text(const Fate& fate) {
  std::string text;
  for (const auto& [source, samples] : fate.sources)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", source, with_commas(samples));
  return text;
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

}  // namespace profmill::report
