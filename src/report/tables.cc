#include "report/tables.h"

#include <algorithm>

#include <fmt/format.h>

#include "profile/redaction.h"
#include "report/text_table.h"
#include "util/counts.h"
#include "util/demangle.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

Cell number(Uint128 value) {
  return {with_commas(value), static_cast<double>(value)};
}

Cell share(double value) {
  return {percent(value), rank_of(value)};
}

Cell kept_cell(const Change& change) {
  return {kept(change), static_cast<double>(change.after)};
}

/// A layout conversion can also add.
Cell lost(const Change& change) {
  const auto [before, after] = std::pair(change.exact_before(), change.exact_after());
  if (after <= before) return number(before - after);
  return {with_commas(after - before) + " gained", -static_cast<double>(after - before)};
}

Table failed_inputs(const Ledger& ledger) {
  Table table{"failed", "Failed inputs", {"Input", "Source", "Cause"}};
  for (const InputRecord& input : ledger.inputs) {
    if (input.status == InputRecord::Status::invalid)
      table.rows.push_back({{input.path}, {input.source}, {input.error}});
  }
  return table;
}

Table fates(Table table, const std::vector<Fate>& list, const Outcome& outcome) {
  table.columns = {"Function", "Rank", "Samples", "Share", "Removed by", "Samples by source"};
  if (outcome.outputs) table.columns.emplace_back("Output");
  for (const Fate& fate : list) {
    const double part = fraction(fate.samples, outcome.ledger.samples.exact_before());
    table.rows.push_back({{demangle_context(shown_name(fate)), {}, fate.name},
                          number(fate.rank),
                          number(fate.samples),
                          {fmt::format("{:.4f}%", 100 * part), part},
                          {fate.removed_by.empty() ? "(kept)" : fate.removed_by},
                          {sources_text(fate)}});
    if (outcome.outputs) table.rows.back().push_back({fate.output});
  }
  return table;
}

Table sources(const Ledger& ledger) {
  Table table{"sources",
              "Sources",
              {"Source", "Share of samples", "Samples kept", "Functions kept",
               "Exclusive functions kept", "Inputs used"}};
  const std::vector<double> shares = ledger.shares();
  for (const size_t i : source_order(ledger)) {
    const SourceRecord& source = ledger.sources[i];
    table.rows.push_back({{source.name},
                          share(shares[i]),
                          share(ledger.retained_by(source)),
                          kept_cell(source.functions),
                          kept_cell(source.exclusive_functions),
                          kept_cell(source.inputs)});
  }
  return table;
}

Table steps(const Ledger& ledger) {
  Table table{
      "steps",
      "Ledger",
      {"Step", "Source", "Functions lost", "Samples lost", "Calls lost", "Call targets lost"}};
  for (const Step& step : ledger.steps) {
    table.rows.push_back({{step.name},
                          {"(all)"},
                          lost(step.functions),
                          lost(step.samples),
                          lost(step.calls),
                          lost(step.call_targets)});
  }
  for (const Step& step : ledger.steps) {
    for (const SourceRecord& source : step.sources) {
      if (step.sources.size() > 1)
        table.rows.push_back({{step.name},
                              {source.name},
                              lost(source.functions),
                              lost(source.samples),
                              lost(source.calls),
                              {"", 0}});
    }
  }
  return table;
}

Table outputs(const std::vector<Ledger>& ledgers) {
  Table table{"outputs",
              "Outputs",
              {"Output", "Inputs", "Functions kept", "Samples kept", "Worst-off source", "Status"}};
  for (const Ledger& output : ledgers) {
    table.rows.push_back({{output.output},
                          number(output.inputs.size()),
                          kept_cell(output.functions),
                          share(output.retained()),
                          share(output.fairness().worst_retained),
                          {fmt::format("{}{}{}", name_of(output.status),
                                       output.error.empty() ? "" : ": ", output.error)}});
  }
  return table;
}

Table patterns(const Outcome& outcome) {
  Table table{"patterns", "Patterns of the redaction", {"Pattern", "Names matched"}};
  const std::optional<Redacted>& redacted = outcome.ledger.redacted;
  for (uint32_t i = 0; redacted && i < outcome.patterns.size(); ++i)
    table.rows.push_back({{describe(outcome.patterns[i])}, number(redacted->matches_of(i))});
  return table;
}

Table leftovers(const Outcome& outcome) {
  Table table{"stale", "Outputs of earlier runs that this job would not make", {"File", "Status"}};
  for (const std::string& path : outcome.stale) table.rows.push_back({{path}, {"stale"}});
  for (const std::string& path : outcome.removed) table.rows.push_back({{path}, {"removed"}});
  return table;
}

Table warnings(const Outcome& outcome) {
  Table table{"warnings", "Warnings", {"Warning"}};
  for (const Warning& warning : outcome.ledger.warnings) table.rows.push_back({{warning.text()}});
  if (!outcome.outputs) return table;
  for (const Ledger& output : *outcome.outputs) {
    for (const Warning& warning : output.warnings)
      table.rows.push_back({{fmt::format("{}: {}", output.output, warning.text())}});
  }
  return table;
}

}  // namespace

std::string title_of(const Outcome& outcome) {
  return outcome.ledger.output.empty() ? "Retention report"
                                       : "Retention report for " + outcome.ledger.output;
}

std::vector<Headline> headlines_of(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  std::vector<Headline> lines = {{"Samples kept", percent(ledger.retained()),
                                  "of " + with_commas(ledger.samples.exact_before())},
                                 {"Functions kept", with_commas(ledger.functions.after),
                                  "of " + with_commas(ledger.functions.before)}};
  const double least = ledger.fairness().worst_retained;
  const auto worst = std::ranges::find(ledger.sources, least, &SourceRecord::retained);
  if (worst != ledger.sources.end() &&
      (ledger.sources.size() > 1 || worst->inputs.after < worst->inputs.before))
    lines.push_back({"Worst-off source keeps", percent(least), worst->name});
  lines.push_back(
      {"Inputs read", with_commas(ledger.count(InputRecord::Status::ok)),
       fmt::format("{} failed, {} skipped", with_commas(ledger.count(InputRecord::Status::invalid)),
                   with_commas(ledger.count(InputRecord::Status::skipped)))});
  if (ledger.renamed)
    lines.push_back({"Names respelt", with_commas(ledger.renamed->names),
                     with_commas(ledger.renamed->ambiguous) + " ambiguous"});
  if (ledger.redacted)
    lines.push_back({"Names redacted", with_commas(ledger.redacted->names),
                     "by " + count_of(outcome.patterns.size(), "pattern")});
  if (ledger.baseline_similarity)
    lines.push_back({"Similarity", percent(*ledger.baseline_similarity), "to the baseline"});
  return lines;
}

std::vector<Table> tables_of(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  std::vector<Table> tables;
  tables.push_back(failed_inputs(ledger));
  tables.push_back(warnings(outcome));
  tables.push_back(leftovers(outcome));
  tables.push_back(fates({"explained", "Functions asked about"}, ledger.explained, outcome));
  tables.push_back(fates({"dropped", "Hottest dropped functions"}, ledger.dropped, outcome));
  if (outcome.outputs) tables.push_back(outputs(*outcome.outputs));
  tables.push_back(sources(ledger));
  tables.push_back(steps(ledger));
  tables.push_back(patterns(outcome));
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace profmill::report
