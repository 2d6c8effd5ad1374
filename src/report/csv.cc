// One table for all of a report, so that a spreadsheet can filter and pivot it.

#include <cmath>

#include <fmt/format.h>

#include "profile/redaction.h"
#include "report/escape.h"
#include "report/forms.h"
#include "report/text_table.h"
#include "util/demangle.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

struct CsvRow {
  std::string_view record;
  std::string name;
  std::string_view source;
  std::string_view status;
  std::optional<Change> functions;
  std::optional<Change> samples;
  std::optional<Change> call_targets;
  std::optional<Change> calls;
  double retained = no_figure;
  double share = no_figure;
  std::string detail;
};

std::string cells_of(const std::optional<Change>& change) {
  return change ? fmt::format("{},{}", change->exact_before(), change->exact_after()) : ",";
}

std::string cell_of(double share) {
  return std::isnan(share) ? "" : fmt::format("{:.6f}", share);
}

void append(std::string_view output, const CsvRow& row, std::string& text) {
  text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", row.record, csv_text(output),
                      csv_text(row.name), csv_text(row.source), row.status, cells_of(row.functions),
                      cells_of(row.samples), cells_of(row.call_targets), cells_of(row.calls),
                      cell_of(row.retained), cell_of(row.share), csv_text(row.detail));
}

/// For a ledger or a step.
template <class Figures>
CsvRow row_of(std::string_view record, const Figures& figures, double retained) {
  return {.record = record,
          .functions = figures.functions,
          .samples = figures.samples,
          .call_targets = figures.call_targets,
          .calls = figures.calls,
          .retained = retained};
}

CsvRow row_of(std::string_view record, const SourceRecord& source, double retained) {
  return {.record = record,
          .source = source.name,
          .functions = source.functions,
          .samples = source.samples,
          .calls = source.calls,
          .retained = retained};
}

void append_figures(const Ledger& ledger, std::string_view output, std::string& text) {
  CsvRow row = row_of("total", ledger, ledger.retained());
  row.status = name_of(ledger.status);
  row.detail = ledger.error;
  append(output, row, text);
  const std::vector<double> shares = ledger.shares();
  for (size_t i = 0; const SourceRecord& source : ledger.sources) {
    row = row_of("source", source, ledger.retained_by(source));
    row.share = shares[i++];
    append(output, row, text);
  }
  for (const Step& step : ledger.steps) {
    row = row_of("step", step, step.samples.retained());
    row.name = step.name;
    append(output, row, text);
    for (const SourceRecord& source : step.sources) {
      row = row_of("step-source", source, source.samples.retained());
      row.name = step.name;
      append(output, row, text);
    }
  }
  for (const Warning& warning : ledger.warnings)
    append(output, {.record = "warning", .detail = warning.text()}, text);
}

void append_fates(std::string_view record, const std::vector<Fate>& fates, std::string_view output,
                  std::string& text) {
  for (const Fate& fate : fates) {
    const bool is_kept = fate.removed_by.empty();
    append(fate.output.empty() ? output : fate.output,
           {.record = record,
            .name = shown_name(fate),
            .status = is_kept ? std::string_view("kept") : fate.removed_by,
            .samples = Change{fate.samples, is_kept ? fate.samples : 0},
            .retained = is_kept ? 1.0 : 0.0,
            .detail = demangle_context(fate.name)},
           text);
  }
}

}  // namespace

std::string to_csv(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  const std::string_view output = outcome.outputs ? std::string_view() : ledger.output;
  std::string text =
      "record,output,name,source,status,functions_before,functions_after,samples_before,samples_"
      "after,"
      "call_targets_before,call_targets_after,calls_before,calls_after,retained,share,detail\n";
  append_figures(ledger, output, text);
  if (outcome.outputs) {
    for (const Ledger& one : *outcome.outputs) append_figures(one, one.output, text);
  }
  for (const InputRecord& input : ledger.inputs) {
    append(output,
           {.record = "input",
            .name = input.path,
            .source = input.source,
            .status = name_of(input.status),
            .detail = input.error},
           text);
  }
  for (const std::string& path : outcome.stale) append(path, {.record = "stale"}, text);
  for (const std::string& path : outcome.removed) append(path, {.record = "removed"}, text);
  for (uint32_t i = 0; ledger.redacted && i < outcome.patterns.size(); ++i) {
    append(output,
           {.record = "pattern",
            .name = describe(outcome.patterns[i]),
            .detail = count_of(ledger.redacted->matches_of(i), "name")},
           text);
  }
  append_fates("dropped", ledger.dropped, output, text);
  append_fates("explained", ledger.explained, output, text);
  return text;
}

}  // namespace profmill::report
