// A share that is NaN is written as null.

#include <cmath>

#include "names/demangle.h"
#include "profmill/report.h"
#include "report/walk.h"
#include "text/json_values.h"
#include "util/dates.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

constexpr int schema = 1;

Json json_of(const Change& change) {
  return {{"before", change.before}, {"after", change.after}};
}

Json json_of(const InputRecord& input) {
  Json json = {{"path", as_utf8(input.path)},
               {"source", as_utf8(input.source)},
               {"weight", input.weight},
               {"status", name_of(input.status)},
               {"functions", input.size ? Json(input.size->functions) : Json()},
               {"samples", input.size ? Json(input.size->samples) : Json()}};
  if (input.is_thin) json["thin"] = true;
  if (!input.error.empty())
    json[input.status == InputRecord::Status::invalid ? "error" : "reason"] = as_utf8(input.error);
  return json;
}

Json json_of(const SourceRecord& source) {
  return {{"name", as_utf8(source.name)},
          {"functions", json_of(source.functions)},
          {"exclusive_functions", json_of(source.exclusive_functions)},
          {"samples", json_of(source.samples)},
          {"calls", json_of(source.calls)}};
}

Json json_of(const Step& step) {
  return {{"name", step.name},
          {"functions", json_of(step.functions)},
          {"samples", json_of(step.samples)},
          {"call_targets", json_of(step.call_targets)},
          {"calls", json_of(step.calls)},
          {"sources",
           array_of(step.sources, [](const SourceRecord& source) { return json_of(source); })}};
}

Json json_of(const Fate& fate) {
  Json json = {{"name", as_utf8(shown_name(fate))},
               {"demangled", as_utf8(demangle_context(shown_name(fate)))},
               {"rank", fate.rank},
               {"samples", fate.samples},
               {"sources", array_of(fate.sources,
                                    [](const SourceSamples& given) {
                                      return Json{{"name", as_utf8(given.source)},
                                                  {"samples", given.samples}};
                                    })},
               {"removed_by", fate.removed_by.empty() ? Json() : Json(fate.removed_by)}};
  if (!fate.output.empty()) json["output"] = as_utf8(fate.output);
  return json;
}

Json json_of(const CurvePoint& point) {
  return {{"functions", point.functions},
          {"samples", point.samples},
          {"worst_retained", point.worst_retained}};
}

Json json_of(const SmallestBudget& budget) {
  const auto or_null = [](std::optional<uint64_t> count) { return count ? Json(*count) : Json(); };
  return {{"percent", budget.percent},
          {"for_all_samples", or_null(budget.for_all_samples)},
          {"for_every_source", or_null(budget.for_every_source)}};
}

Json json_of(const RecordingFigures& figures) {
  return {{"kind", figures.has_branches ? "branch stacks" : "plain samples"},
          {"samples", figures.samples},
          {"attributed", figures.share(figures.attributed)},
          {"in_other_files", figures.share(figures.in_other_files)},
          {"invalid", figures.share(figures.invalid)},
          {"without_debug_info", figures.share(figures.without_debug_info)},
          {"lost", figures.lost_share()}};
}

Json json_of(const RunRecord& run) {
  return {{"started", moment_text(Moment(std::chrono::seconds(run.started)))},
          {"seconds", std::round(run.seconds * 1000) / 1000},
          {"version", run.version},
          {"command", as_utf8(run.command)}};
}

Json json_of(const Warning& warning) {
  return as_utf8(warning.text());
}

Json total_of(const Warning& warning) {
  Json json = {
      {"kind", name_of(warning.kind)}, {"times", warning.times}, {"counts", Json::object()}};
  for (size_t i = 0; const std::string_view unit : units_of(warning.kind)) {
    if (!unit.empty()) json["counts"][std::string(unit) + "s"] = warning.counts[i++];
  }
  json["text"] = json_of(warning);
  return json;
}

Json json_of(const std::string& text) {
  return as_utf8(text);
}

template <class Item>
Json json_of(const std::vector<Item>& items) {
  return array_of(items, [](const Item& item) { return json_of(item); });
}

Json sources_of(const Ledger& ledger) {
  const std::vector<double> shares = ledger.shares();
  Json array = json_of(ledger.sources);
  for (size_t i = 0; i < shares.size(); ++i) {
    array[i]["inputs"] = json_of(ledger.sources[i].inputs);
    array[i]["share"] = shares[i];
    array[i]["retained"] = ledger.retained_by(ledger.sources[i]);
  }
  return array;
}

Json report_of(const Ledger& ledger) {
  Json json = {{"schema", schema}, {"status", name_of(ledger.status)}};
  if (!ledger.error.empty()) json["error"] = as_utf8(ledger.error);
  if (!ledger.output.empty()) json["output"] = as_utf8(ledger.output);
  json["inputs"] = json_of(ledger.inputs);
  if (ledger.counts_object_files) json["functions_are"] = "object files";
  json["functions"] = json_of(ledger.functions);
  json["samples"] = json_of(ledger.samples);
  json["retained"] = ledger.retained();
  json["call_targets"] = json_of(ledger.call_targets);
  json["calls"] = json_of(ledger.calls);
  json["steps"] = json_of(ledger.steps);
  json["sources"] = sources_of(ledger);
  json["shared_functions"] = json_of(ledger.shared_functions);
  const Fairness fairness = ledger.fairness();
  json["fairness"] = {{"worst_retained", fairness.worst_retained},
                      {"jain_index", fairness.jain_index}};
  if (ledger.baseline_similarity) json["baseline_similarity"] = *ledger.baseline_similarity;
  if (ledger.renamed) {
    json["renamed"] = {{"names", ledger.renamed->names}, {"ambiguous", ledger.renamed->ambiguous}};
    if (!ledger.renamed->last_input.empty())
      json["last_input"] = as_utf8(ledger.renamed->last_input);
  }
  if (ledger.redacted) json["redacted"] = {{"names", ledger.redacted->names}};
  if (ledger.recordings) json["recordings"] = json_of(*ledger.recordings);
  if (ledger.budget) json["budget"] = *ledger.budget;
  if (ledger.status != Ledger::Status::failed)
    json["smallest_budgets"] = json_of(ledger.smallest_budgets);
  json["conflicts"] = {{"records", ledger.conflicts.records},
                       {"samples", ledger.conflicts.samples}};
  json["saturated_functions"] = ledger.saturated_functions;
  json["warnings"] = json_of(ledger.warnings);
  return json;
}

}  // namespace

std::string to_json(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  Json json = report_of(ledger);
  json["run"] = json_of(outcome.run);
  json["dropped"] = json_of(ledger.dropped);
  if (!ledger.explained.empty()) json["explained"] = json_of(ledger.explained);
  json["curve"] =
      json_of(ledger.status == Ledger::Status::failed ? std::vector<CurvePoint>() : ledger.curve);
  for (uint32_t i = 0; ledger.redacted && i < outcome.patterns.size(); ++i) {
    json["redacted"]["patterns"].push_back({{"origin", as_utf8(outcome.patterns[i].origin)},
                                            {"number", outcome.patterns[i].number},
                                            {"names", ledger.redacted->matches_of(i)}});
  }
  json["warning_totals"] = array_of(outcome.warning_totals(), total_of);
  if (outcome.outputs) {
    json["stale"] = json_of(outcome.stale);
    json["removed"] = json_of(outcome.removed);
    json["outputs"] = array_of(*outcome.outputs, report_of);
  }
  return json.dump(2) + "\n";
}

}  // namespace profmill::report
