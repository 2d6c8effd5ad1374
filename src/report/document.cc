#include "report/document.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/charts.h"
#include "text/table.h"
#include "util/dates.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

/// With three significant digits, since most functions have a tiny share.
Cell small_share(double value) {
  const int decimals =
      value > 0 ? std::max(2, -static_cast<int>(std::floor(std::log10(value)))) : 0;
  return {fmt::format("{:.{}f}%", 100 * value, decimals), value};
}

Cell budget_cell(std::optional<uint64_t> functions) {
  return functions ? number_cell(*functions) : Cell{"out of reach", static_cast<double>(max_count)};
}

Cell kept_cell(const std::optional<Change>& change) {
  return {kept(change), static_cast<double>(change.value_or(Change()).after)};
}

/// A layout conversion can also add.
Cell lost(const std::optional<Change>& change) {
  if (!change) return {"", 0};
  const auto [before, after] = std::pair(change->exact_before(), change->exact_after());
  if (after <= before) return number_cell(before - after);
  return {with_commas(after - before) + " gained", -static_cast<double>(after - before)};
}

bool is_shown(const Headline& line, bool with_worst_source) {
  return !line.label.empty() && (with_worst_source || line.numbers.empty() ||
                                 line.numbers.front().first != "fairness.worst_retained");
}

void drop_column(Table& table, std::ptrdiff_t column) {
  table.columns.erase(table.columns.begin() + column);
  for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
}

std::string note_on_dropped(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  const uint64_t gone =
      ledger.functions.before - std::min(ledger.functions.before, ledger.functions.after);
  const std::string extent =
      gone <= ledger.dropped.size()
          ? "This lists every dropped function."
          : fmt::format(
                "This lists only {} of the {} that are gone: the hottest of each source{}, up "
                "to {} in all. So a function that is not here may be dropped too.",
                with_commas(ledger.dropped.size()), count_of(gone, "function"),
                outcome.outputs ? " and output" : "", with_commas(most_dropped_listed));
  return extent + " To ask about any function, run the same command with --explain NAME.";
}

Table budget_table(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  Table table{"budgets",
              "Smallest budgets",
              {"To keep", outcome.outputs ? "Of every output's samples" : "Of all samples",
               "Of every source's samples"},
              {},
              "The least --keep that keeps this share. It is out of reach if more than that was "
              "lost before the budget."};
  if (std::isnan(ledger.retained())) return table;
  for (const auto& [share, for_all, for_every_source] : ledger.smallest_budgets)
    table.rows.push_back(
        {{fmt::format("{}%", share)}, budget_cell(for_all), budget_cell(for_every_source)});
  if (ledger.sources.size() < 2) drop_column(table, 2);
  return table;
}

Table curve_table(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  const std::string_view worst_off = worst_off_on_curve(outcome);
  Table table{"curve",
              "Figures of the budget chart",
              {outcome.outputs ? "Functions per output" : "Functions", "All samples",
               std::string(worst_off)}};
  if (std::isnan(ledger.retained())) return table;
  for (const CurvePoint& point : ledger.curve)
    table.rows.push_back({number_cell(point.functions), share_cell(point.retained),
                          share_cell(point.worst_retained)});
  if (worst_off.empty()) drop_column(table, 2);
  return table;
}

/// Sorts the rows of the walk into tables.
class DocumentBuilder {
 public:
  explicit DocumentBuilder(const Outcome& outcome)
      : has_several_sources_(outcome.ledger.sources.size() > 1),
        is_batch_(outcome.outputs.has_value()) {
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
      case run:
        return;
      case source:
        return sources_.rows.push_back({{name},
                                        share_cell(figures.share),
                                        share_cell(figures.retained),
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
        if (is_shown(*row.headline, has_several_sources_ || !is_batch_))
          document_.headlines.push_back(*row.headline);
        return;
      case warning:
        return warnings_.rows.push_back({{row.detail}});
      case input:
        if (row.status == name_of(InputRecord::Status::invalid))
          failed_.rows.push_back({{row.name}, {name}, {row.detail}});
        if (row.status == name_of(InputRecord::Status::ok) && !row.detail.empty()) {
          thin_.rows.push_back({{row.name},
                                {name},
                                number_cell(figures.functions.value_or(Change()).before),
                                number_cell(figures.samples.value_or(Change()).before)});
        }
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

  Document finish(const Outcome& outcome) && {
    const Ledger& ledger = outcome.ledger;
    std::ranges::move(steps_by_source_, std::back_inserter(steps_.rows));
    std::ranges::stable_partition(steps_.rows, [](const std::vector<Cell>& row) {
      return std::ranges::any_of(row, [](const Cell& cell) { return cell.value.value_or(0) != 0; });
    });
    std::ranges::stable_sort(outputs_.rows, {}, [](const std::vector<Cell>& row) {
      return std::pair(row[status_column].text == name_of(Ledger::Status::done),
                       row[retained_column].value);
    });
    if (!has_several_sources_) drop_column(outputs_, worst_column);
    if (outcome.outputs && outcome.outputs->size() > 1)
      add_worst_output(*worst_first(*outcome.outputs).front());
    for (const auto& [reason, skipped] : skipped_by_reason(ledger))
      skipped_.rows.push_back(
          {{std::string(reason)}, number_cell(skipped.count), {std::string(skipped.first_path)}});
    dropped_.note = note_on_dropped(outcome);
    Table budgets = budget_table(outcome);
    Table curve = curve_table(outcome);
    for (Table* table : {&failed_, &thin_, &warnings_, &leftovers_, &outputs_, &explained_,
                         &budgets, &dropped_, &sources_, &steps_, &patterns_, &skipped_, &curve}) {
      if (!table->rows.empty()) document_.tables.push_back(std::move(*table));
    }
    return std::move(document_);
  }

 private:
  /// Of the table of outputs.
  static constexpr size_t retained_column = 3;
  static constexpr size_t worst_column = 4;
  static constexpr size_t status_column = 5;

  void add_worst_output(const Ledger& worst) {
    const bool is_done = worst.status == Ledger::Status::done;
    document_.headlines.insert(
        document_.headlines.begin() + 2,
        {"Worst-off output keeps", is_done ? percent(kept_by_output(worst)) : "nothing",
         worst.output});
  }

  static void add_fate(const Row& row, Table& table) {
    const Fate& fate = *row.fate;
    table.rows.push_back({{row.detail, {}, fate.name},
                          number_cell(fate.rank),
                          number_cell(fate.samples),
                          small_share(row.figures.share),
                          {fate.removed_by.empty() ? "(kept)" : fate.removed_by},
                          {sources_text(fate)},
                          {fate.output}});
    table.rows.back().resize(table.columns.size());
  }

  /// An output has one row, which its sources and figures fill in.
  void add_of_output(const Row& row) {
    const Figures& figures = row.figures;
    if (row.type == Row::Type::total) {
      outputs_.rows.push_back(
          {{std::string(row.output)},
           kept_cell(figures.inputs),
           kept_cell(figures.functions),
           share_cell(figures.retained * figures.inputs.value_or(Change()).retained()),
           share_cell(no_figure),
           {fmt::format("{}{}{}", row.status, row.detail.empty() ? "" : ": ", row.detail)},
           {}});
      worst_ = no_figure;
    } else if (row.type == Row::Type::source) {
      worst_ = std::fmin(worst_, figures.retained);
      outputs_.rows.back()[worst_column] = share_cell(worst_);
    } else if (row.type == Row::Type::figure && !row.headline->numbers.empty() &&
               is_shown(*row.headline, false)) {
      std::string& text = outputs_.rows.back().back().text;
      text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", row.headline->label,
                          row.headline->value);
    } else if (row.type == Row::Type::warning) {
      warnings_.rows.push_back({{fmt::format("{}: {}", row.output, row.detail)}});
    }
  }

  bool has_several_sources_;
  bool is_batch_;
  Document document_;
  Table failed_{"failed", "Failed inputs", {"Input", "Source", "Cause"}};
  Table thin_{"thin",
              "Thin inputs",
              {"Input", "Source", "Functions", "Samples"},
              {},
              "Each has under an eighth of the functions or samples that are usual for its output "
              "and source. They are used all the same."};
  Table skipped_{"skipped", "Inputs left out", {"Reason", "Inputs", "The first of them"}};
  Table warnings_{"warnings", "Warnings", {"Warning"}};
  Table leftovers_{
      "stale", "Outputs of earlier runs that this job would not make", {"File", "Status"}};
  Table explained_{"explained", "Functions asked about"};
  Table dropped_{"dropped", "Hottest dropped functions"};
  Table outputs_{"outputs",
                 "Outputs",
                 {"Output", "Inputs used", "Functions kept", "Samples kept",
                  "Its worst-off source keeps", "Status", "Other figures"},
                 {},
                 "The worst-off output comes first. A bad input counts as an average one that was "
                 "lost whole."};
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

Cell number_cell(Uint128 value) {
  return {with_commas(value), static_cast<double>(value)};
}

Cell share_cell(double value) {
  return {percent(value), rank_of(value)};
}

Document document_of(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  DocumentBuilder builder(outcome);
  walk(outcome, [&](const Row& row) { builder.add(row); });
  Document document = std::move(builder).finish(outcome);
  document.title =
      ledger.output.empty() ? "Retention report" : "Retention report for " + ledger.output;
  document.verdict = verdict_of(outcome);
  const RunRecord& run = outcome.run;
  document.origin = fmt::format("Run at {} by profmill {}, in {:.1f} s.",
                                readable_moment(Moment(std::chrono::seconds(run.started))),
                                run.version, run.seconds);
  document.command = run.command;
  return document;
}

}  // namespace profmill::report
