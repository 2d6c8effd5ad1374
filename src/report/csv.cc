// One table for all of a report, so that a spreadsheet can filter and pivot it.

#include <cmath>

#include <fmt/format.h>

#include "profmill/report.h"
#include "report/walk.h"
#include "text/escape.h"

namespace profmill::report {
namespace {

std::string cells_of(const std::optional<Change>& change) {
  return change ? fmt::format("{},{}", change->exact_before(), change->exact_after()) : ",";
}

std::string cell_of(double share) {
  return std::isnan(share) ? "" : fmt::format("{:.6f}", share);
}

std::string line_of(const Row& row) {
  constexpr std::array records = {"total",   "source",    "step",  "step-source", "figure",
                                  "warning", "input",     "stale", "removed",     "pattern",
                                  "dropped", "explained", "run"};
  const Figures& figures = row.figures;
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n",
                     records.at(static_cast<size_t>(row.type)), csv_text(row.output),
                     csv_text(row.name), csv_text(row.source), row.status,
                     cells_of(figures.functions), cells_of(figures.samples),
                     cells_of(figures.call_targets), cells_of(figures.calls),
                     cell_of(figures.retained), cell_of(figures.share), csv_text(row.detail));
}

/// A number that has no column gets a line of its own.
std::string figure_line(const Row& row, std::string name, double number) {
  return line_of({.type = Row::Type::figure,
                  .output = row.output,
                  .name = std::move(name),
                  .source = row.source,
                  .detail = fmt::format("{}", number)});
}

}  // namespace

std::string to_csv(const Outcome& outcome) {
  std::string text =
      "record,output,name,source,status,functions_before,functions_after,samples_before,samples_"
      "after,"
      "call_targets_before,call_targets_after,calls_before,calls_after,retained,share,detail\n";
  walk(outcome, [&](const Row& row) {
    if (row.headline != nullptr) {
      for (const auto& [path, number] : row.headline->numbers)
        text += figure_line(row, std::string(path), number);
      return;
    }
    text += line_of(row);
    for (const auto& [name, change] :
         {std::pair("exclusive_functions", row.figures.exclusive_functions),
          {"inputs", row.figures.inputs}}) {
      if (!change || row.type != Row::Type::source) continue;
      text += figure_line(row, fmt::format("{}.before", name), static_cast<double>(change->before));
      text += figure_line(row, fmt::format("{}.after", name), static_cast<double>(change->after));
    }
  });
  return text;
}

}  // namespace profmill::report
