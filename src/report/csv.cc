// One table for all of a report, so that a spreadsheet can filter and pivot it.

#include <fmt/format.h>

#include "report/escape.h"
#include "report/forms.h"
#include "util/demangle.h"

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
  std::optional<double> share;
  std::string detail;
};

std::string cells_of(const std::optional<Change>& change) {
  return change ? fmt::format("{},{}", change->before, change->after) : ",";
}

void append(std::string_view output, const CsvRow& row, std::string& text) {
  text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", row.record, csv_text(output),
                      csv_text(row.name), csv_text(row.source), row.status, cells_of(row.functions),
                      cells_of(row.samples), cells_of(row.call_targets), cells_of(row.calls),
                      row.samples ? fmt::format("{:.6f}", row.samples->retained()) : "",
                      row.share ? fmt::format("{:.6f}", *row.share) : "", csv_text(row.detail));
}

void append_figures(const Ledger& ledger, std::string_view output, std::string& text) {
  append(output,
         {"total",
          "",
          "",
          name_of(ledger.status),
          ledger.functions,
          ledger.samples,
          ledger.call_targets,
          ledger.calls,
          {},
          ledger.error},
         text);
  const std::vector<double> shares = ledger.shares();
  for (size_t i = 0; const SourceRecord& source : ledger.sources) {
    append(output,
           {"source",
            "",
            source.name,
            "",
            source.functions,
            source.samples,
            {},
            source.calls,
            shares[i++]},
           text);
  }
  for (const Step& step : ledger.steps) {
    append(output,
           {"step", step.name, "", "", step.functions, step.samples, step.call_targets, step.calls},
           text);
    for (const SourceRecord& source : step.sources) {
      append(output,
             {"step-source",
              step.name,
              source.name,
              "",
              source.functions,
              source.samples,
              {},
              source.calls},
             text);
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
            .name = fate.name,
            .status = is_kept ? std::string_view("kept") : fate.removed_by,
            .samples = Change{fate.samples, is_kept ? fate.samples : 0},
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
  append_fates("dropped", ledger.dropped, output, text);
  append_fates("explained", ledger.explained, output, text);
  return text;
}

}  // namespace profmill::report
