#include "report/terminal.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "report/text_table.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

std::string kept(const Change& change) {
  return fmt::format("{} of {}", with_commas(change.after), with_commas(change.before));
}

std::string source_table(const Ledger& ledger) {
  constexpr size_t longest = 15;
  std::vector<size_t> shown(ledger.sources.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (shown.size() > longest) {
    std::ranges::stable_sort(shown, {},
                             [&](size_t i) { return ledger.sources[i].samples.retained(); });
    shown.resize(longest - 1);
  }

  const std::vector<double> shares = ledger.shares();
  std::vector<Row> rows = {{"source", "share", "functions kept", "exclusive kept", "samples kept"}};
  for (const size_t i : shown) {
    const SourceRecord& source = ledger.sources[i];
    rows.push_back({printable(source.name), percent(shares[i]), kept(source.functions),
                    kept(source.exclusive_functions), percent(source.samples.retained())});
  }
  if (const size_t others = ledger.sources.size() - shown.size(); others > 0) {
    rows.push_back({fmt::format("({} that kept more)", with_commas(others))});
  }
  if (ledger.sources.size() == 1) return align(rows);
  rows.push_back({"total", "", kept(ledger.functions), "", percent(ledger.samples.retained())});
  const Fairness fairness = ledger.fairness();
  return align(rows) +
         fmt::format("The worst-off source keeps {} of its samples; Jain's index is {:.3f}.\n",
                     percent(fairness.worst_retained), fairness.jain_index);
}

}  // namespace

std::string retention_summary(const Ledger& ledger) {
  const auto valid =
      std::ranges::count(ledger.inputs, InputRecord::Status::ok, &InputRecord::status);
  std::string text =
      fmt::format("Read {}; kept {} functions and {} of {}.\n",
                  count_of(static_cast<uint64_t>(valid), "input"), kept(ledger.functions),
                  percent(ledger.samples.retained()), count_of(ledger.samples.before, "sample"));
  if (!ledger.steps.empty() || ledger.sources.size() > 1) text += source_table(ledger);
  return text;
}

std::string timings_table(const std::vector<StageTime>& timings) {
  std::vector<Row> rows = {{"stage", "elapsed", "in tasks"}};
  for (const StageTime& stage : timings) {
    rows.push_back({stage.name, fmt::format("{:.3f} s", stage.elapsed_seconds),
                    fmt::format("{:.3f} s", stage.task_seconds)});
  }
  return align(rows);
}

}  // namespace profmill::report
