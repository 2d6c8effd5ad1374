#include "report/document.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "text/table.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

Cell number(Uint128 value) {
  return {with_commas(value), static_cast<double>(value)};
}

Cell share(double value) {
  return {percent(value), rank_of(value)};
}

Cell kept_cell(const std::optional<Change>& change) {
  return {kept(change), static_cast<double>(change.value_or(Change()).after)};
}

/// A layout conversion can also add.
Cell lost(const std::optional<Change>& change) {
  if (!change) return {"", 0};
  const auto [before, after] = std::pair(change->exact_before(), change->exact_after());
  if (after <= before) return number(before - after);
  return {with_commas(after - before) + " gained", -static_cast<double>(after - before)};
}

/// Sorts the rows of the walk into tables.
class DocumentBuilder {
 public:
  explicit DocumentBuilder(const Outcome& outcome)
      : has_several_sources_(outcome.ledger.sources.size() > 1) {
    for (Table* fates : {&explained_, &dropped_}) {
      fates->columns = {"Function", "Rank", "Samples", "Share", "Removed by", "Samples by source"};
      if (outcome.outputs) fates->columns.emplace_back("Output");
    }
  }

  void add(const Row& row) {
    using enum Row::Type;
    if (row.is_of_output) return add_of_output(row);
    const Figures& figures = row.figures;
    const std::string name(row.source);
    switch (row.type) {
      case total:
        return;
      case source:
        return sources_.rows.push_back({{name},
                                        share(figures.share),
                                        share(figures.retained),
                                        kept_cell(figures.functions),
                                        kept_cell(figures.exclusive_functions),
                                        kept_cell(figures.calls),
                                        kept_cell(figures.inputs)});
      case step:
      case step_source:
        if (row.type == step_source && !has_several_sources_) return;
        return (row.type == step ? steps_.rows : steps_by_source_)
            .push_back({{row.name},
                        {row.type == step ? "(all)" : name},
                        lost(figures.functions),
                        lost(figures.samples),
                        lost(figures.calls),
                        lost(figures.call_targets)});
      case figure:
        return document_.headlines.push_back(*row.headline);
      case warning:
        return warnings_.rows.push_back({{row.detail}});
      case input:
        if (row.status == name_of(InputRecord::Status::invalid))
          failed_.rows.push_back({{row.name}, {name}, {row.detail}});
        return;
      case stale:
      case removed:
        return leftovers_.rows.push_back(
            {{std::string(row.output)}, {row.type == stale ? "stale" : "removed"}});
      case pattern:
        return patterns_.rows.push_back({{row.name}, {row.detail}});
      case dropped:
      case explained:
        return add_fate(row, row.type == dropped ? dropped_ : explained_);
    }
  }

  Document finish() && {
    std::ranges::move(steps_by_source_, std::back_inserter(steps_.rows));
    for (Table* table : {&failed_, &warnings_, &leftovers_, &explained_, &dropped_, &outputs_,
                         &sources_, &steps_, &patterns_}) {
      if (!table->rows.empty()) document_.tables.push_back(std::move(*table));
    }
    return std::move(document_);
  }

 private:
  static void add_fate(const Row& row, Table& table) {
    const Fate& fate = *row.fate;
    table.rows.push_back({{row.detail, {}, fate.name},
                          number(fate.rank),
                          number(fate.samples),
                          {fmt::format("{:.4f}%", 100 * row.figures.share), row.figures.share},
                          {fate.removed_by.empty() ? "(kept)" : fate.removed_by},
                          {sources_text(fate)},
                          {fate.output}});
    table.rows.back().resize(table.columns.size());
  }

  /// An output has one row, which its sources and figures fill in.
  void add_of_output(const Row& row) {
    constexpr size_t worst_column = 4;
    const Figures& figures = row.figures;
    if (row.type == Row::Type::total) {
      outputs_.rows.push_back(
          {{std::string(row.output)},
           number(figures.inputs.value_or(Change()).before),
           kept_cell(figures.functions),
           share(figures.retained),
           share(no_figure),
           {fmt::format("{}{}{}", row.status, row.detail.empty() ? "" : ": ", row.detail)},
           {}});
      worst_ = no_figure;
    } else if (row.type == Row::Type::source) {
      worst_ = std::fmin(worst_, figures.retained);
      outputs_.rows.back()[worst_column] = share(worst_);
    } else if (row.type == Row::Type::figure && !row.headline->numbers.empty()) {
      std::string& text = outputs_.rows.back().back().text;
      text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", row.headline->label,
                          row.headline->value);
    } else if (row.type == Row::Type::warning) {
      warnings_.rows.push_back({{fmt::format("{}: {}", row.output, row.detail)}});
    }
  }

  bool has_several_sources_;
  Document document_;
  Table failed_{"failed", "Failed inputs", {"Input", "Source", "Cause"}};
  Table warnings_{"warnings", "Warnings", {"Warning"}};
  Table leftovers_{
      "stale", "Outputs of earlier runs that this job would not make", {"File", "Status"}};
  Table explained_{"explained", "Functions asked about"};
  Table dropped_{"dropped", "Hottest dropped functions"};
  Table outputs_{"outputs",
                 "Outputs",
                 {"Output", "Inputs", "Functions kept", "Samples kept", "Worst-off source",
                  "Status", "Other figures"}};
  Table sources_{"sources",
                 "Sources",
                 {"Source", "Share of samples", "Samples kept", "Functions kept",
                  "Exclusive functions kept", "Calls kept", "Inputs used"}};
  Table steps_{
      "steps",
      "Ledger",
      {"Step", "Source", "Functions lost", "Samples lost", "Calls lost", "Call targets lost"}};
  Table patterns_{"patterns", "Patterns of the redaction", {"Pattern", "Matched"}};
  std::vector<std::vector<Cell>> steps_by_source_;
  double worst_ = no_figure;
};

}  // namespace

Document document_of(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  DocumentBuilder builder(outcome);
  walk(outcome, [&](const Row& row) { builder.add(row); });
  Document document = std::move(builder).finish();
  document.title =
      ledger.output.empty() ? "Retention report" : "Retention report for " + ledger.output;
  if (!ledger.error.empty())
    document.verdict = ledger.status == Ledger::Status::refused ? "was refused" : "failed";
  return document;
}

}  // namespace profmill::report
