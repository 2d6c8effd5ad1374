#include "report/walk.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "names/demangle.h"
#include "names/redaction.h"
#include "text/table.h"
#include "util/dates.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

using enum Row::Type;

double real(uint64_t number) {
  return static_cast<double>(number);
}

/// For a ledger or a step.
template <class Whole>
Figures figures_of(const Whole& whole, double retained) {
  return {whole.functions, whole.samples, whole.call_targets, whole.calls, {}, {}, retained};
}

Figures figures_of(const SourceRecord& of_source, double retained) {
  return {of_source.functions, of_source.samples, {}, of_source.calls, {}, {}, retained};
}

std::vector<size_t> source_order(const Ledger& ledger) {
  std::vector<size_t> order(ledger.sources.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    const SourceRecord& one = ledger.sources[i];
    return one.inputs.after < one.inputs.before ? one.retained()
                                                : std::numeric_limits<double>::infinity();
  });
  return order;
}

void add_fairness(const Ledger& ledger, std::vector<Headline>& lines) {
  const auto [least, jain_index] = ledger.fairness();
  const auto worst = std::ranges::find(ledger.sources, least, &SourceRecord::retained);
  if (worst == ledger.sources.end() ||
      (ledger.sources.size() == 1 && worst->inputs.after == worst->inputs.before))
    return;
  lines.push_back({"Worst-off source keeps",
                   percent(least),
                   worst->name,
                   {{"fairness.worst_retained", least}}});
  if (ledger.sources.size() == 1 || std::isnan(jain_index)) return;
  lines.push_back(
      {"Jain's index",
       fmt::format("{:.3f}", jain_index),
       "1 if all sources fare alike",
       {{"fairness.jain_index", jain_index}},
       fmt::format("The worst-off source keeps {} of its samples; Jain's index is {:.3f}.",
                   percent(least), jain_index)});
  if (ledger.shared_functions.before == 0) return;
  lines.push_back({"Shared functions kept",
                   with_commas(ledger.shared_functions.after),
                   "of " + with_commas(ledger.shared_functions.before),
                   {{"shared_functions.before", real(ledger.shared_functions.before)},
                    {"shared_functions.after", real(ledger.shared_functions.after)}}});
}

/// "2 bad, 462 left out (each: it is not among the --latest)".
std::string unread_inputs(const Ledger& ledger) {
  std::string text = with_commas(ledger.count(InputRecord::Status::invalid)) + " bad";
  const std::map<std::string_view, Skipped> skipped = skipped_by_reason(ledger);
  if (skipped.empty()) return text;
  text += fmt::format(", {} left out", with_commas(ledger.count(InputRecord::Status::skipped)));
  const auto commonest =
      std::ranges::max_element(skipped, {}, [](const auto& one) { return one.second.count; });
  return fmt::format("{} ({}: {})", text, skipped.size() == 1 ? "each" : "the commonest reason",
                     commonest->first);
}

Headline headline_of(const RecordingFigures& figures) {
  const double attributed = figures.share(figures.attributed);
  const double elsewhere = figures.share(figures.in_other_files);
  const double invalid = figures.share(figures.invalid);
  const double unplaced = figures.share(figures.without_debug_info);
  std::string rest = fmt::format("{} in other files, {} invalid, {} without debug information",
                                 percent(elsewhere), percent(invalid), percent(unplaced));
  if (figures.lost_samples > 0)
    rest += fmt::format("; the kernel lost {}", percent(figures.lost_share()));
  return {"Recorded samples used",
          percent(attributed),
          rest,
          {{"recordings.attributed", attributed},
           {"recordings.in_other_files", elsewhere},
           {"recordings.invalid", invalid},
           {"recordings.without_debug_info", unplaced},
           {"recordings.lost", figures.lost_share()}},
          fmt::format(
              "Used {} of the recorded {}: {}.", percent(attributed),
              figures.has_branches ? "branch stacks" : "plain samples (they have no branch stacks)",
              rest)};
}

std::vector<Headline> headlines_of(const Ledger& ledger) {
  using Status = InputRecord::Status;
  std::vector<Headline> lines = {{"Samples kept", percent(ledger.retained()),
                                  "of " + with_commas(ledger.samples.exact_before())},
                                 {"Functions kept", with_commas(ledger.functions.after),
                                  "of " + with_commas(ledger.functions.before)}};
  add_fairness(ledger, lines);
  lines.push_back({"Inputs read", with_commas(ledger.count(Status::ok)), unread_inputs(ledger)});
  if (ledger.recordings) lines.push_back(headline_of(*ledger.recordings));
  if (const std::optional<uint64_t> budget = ledger.budget)
    lines.push_back({function_budget(ledger) ? "Budget" : "",
                     with_commas(*budget),
                     "functions in an output",
                     {{"budget", real(*budget)}}});
  if (const std::optional<Renamed>& renamed = ledger.renamed) {
    const std::string last =
        renamed->last_input.empty()
            ? ""
            : fmt::format("\nThe last input is {}.", printable(renamed->last_input));
    lines.push_back(
        {"Names respelt",
         with_commas(renamed->names),
         with_commas(renamed->ambiguous) + " ambiguous",
         {{"renamed.names", real(renamed->names)}, {"renamed.ambiguous", real(renamed->ambiguous)}},
         fmt::format("Moved {} to the last input's spelling; left {} ambiguous.{}",
                     count_of(renamed->names, "name"), with_commas(renamed->ambiguous), last)});
  }
  if (const std::optional<Redacted>& redacted = ledger.redacted) {
    lines.push_back({"Names redacted",
                     with_commas(redacted->names),
                     "of functions, vtables and files",
                     {{"redacted.names", real(redacted->names)}},
                     fmt::format("Redacted {}.", count_of(redacted->names, "name"))});
  }
  if (const std::optional<double> similarity = ledger.baseline_similarity) {
    lines.push_back({"Similarity",
                     percent(*similarity),
                     "to the baseline",
                     {{"baseline_similarity", *similarity}},
                     fmt::format("The similarity to the baseline is {}.", percent(*similarity))});
  }
  if (const auto [records, samples] = ledger.conflicts; records > 0) {
    lines.push_back({"Conflicts",
                     with_commas(records),
                     "dropping " + count_of(samples, "sample"),
                     {{"conflicts.records", real(records)}, {"conflicts.samples", real(samples)}}});
  }
  if (const uint64_t saturated = ledger.saturated_functions; saturated > 0)
    lines.push_back({"Overflows",
                     with_commas(saturated),
                     "functions with a count at its limit",
                     {{"saturated_functions", real(saturated)}}});
  return lines;
}

void walk_fates(Row::Type type, const std::vector<Fate>& fates, const Row& of_job,
                const Ledger& ledger, const VisitRow& visit) {
  for (const Fate& fate : fates) {
    const bool is_kept = fate.removed_by.empty();
    visit({.type = type,
           .output = fate.output.empty() ? of_job.output : fate.output,
           .name = shown_name(fate),
           .status = is_kept ? std::string_view("kept") : fate.removed_by,
           .figures = {.samples = Change{fate.samples, is_kept ? fate.samples : 0},
                       .retained = is_kept ? 1.0 : 0.0,
                       .share = fraction(fate.samples, ledger.samples.exact_before())},
           .detail = demangle_context(shown_name(fate)),
           .fate = &fate});
  }
}

}  // namespace

void walk(const Ledger& ledger, const VisitRow& visit) {
  Figures all = figures_of(ledger, ledger.retained());
  all.inputs = Change{ledger.inputs.size(), ledger.count(InputRecord::Status::ok)};
  visit({.type = total, .status = name_of(ledger.status), .figures = all, .detail = ledger.error});
  const std::vector<double> shares = ledger.shares();
  for (const size_t i : source_order(ledger)) {
    const SourceRecord& one = ledger.sources[i];
    Figures figures = figures_of(one, ledger.retained_by(one));
    figures.exclusive_functions = one.exclusive_functions;
    figures.inputs = one.inputs;
    figures.share = shares[i];
    visit({.type = source, .source = one.name, .figures = figures});
  }
  for (const Step& one : ledger.steps) {
    visit({.type = step, .name = one.name, .figures = figures_of(one, one.samples.retained())});
    for (const SourceRecord& of_source : one.sources)
      visit({.type = step_source,
             .name = one.name,
             .source = of_source.name,
             .figures = figures_of(of_source, of_source.samples.retained())});
  }
  for (const Headline& line : headlines_of(ledger)) visit({.type = figure, .headline = &line});
  for (const Warning& one : ledger.warnings) visit({.type = warning, .detail = one.text()});
}

void walk(const Outcome& outcome, const VisitRow& visit) {
  const Ledger& ledger = outcome.ledger;
  const Row of_job{.output = outcome.outputs ? std::string_view() : ledger.output};
  const auto walk_ledger = [&](const Ledger& one, bool is_of_output) {
    walk(one, [&](Row row) {
      row.output = is_of_output ? one.output : of_job.output;
      row.is_of_output = is_of_output;
      visit(row);
    });
  };
  walk_ledger(ledger, false);
  for (size_t i = 0; outcome.outputs && i < outcome.outputs->size(); ++i)
    walk_ledger((*outcome.outputs)[i], true);
  for (const InputRecord& one : ledger.inputs) {
    Row row{input, of_job.output, one.path, one.source, name_of(one.status), {}, one.error};
    if (one.is_thin) row.detail = "thin";
    if (const std::optional<InputSize> size = one.size) {
      const bool is_used = one.status == InputRecord::Status::ok;
      row.figures = {Change{size->functions, is_used ? size->functions : 0},
                     Change{size->samples, is_used ? size->samples : 0}};
    }
    visit(row);
  }
  for (const std::string& path : outcome.stale) visit({stale, path});
  for (const std::string& path : outcome.removed) visit({removed, path});
  for (uint32_t i = 0; ledger.redacted && i < outcome.patterns.size(); ++i) {
    visit({.type = pattern,
           .output = of_job.output,
           .name = describe(outcome.patterns[i]),
           .detail = count_of(ledger.redacted->matches_of(i), "name")});
  }
  walk_fates(dropped, ledger.dropped, of_job, ledger, visit);
  walk_fates(explained, ledger.explained, of_job, ledger, visit);
  const RunRecord& record = outcome.run;
  for (const auto& [key, value] :
       {std::pair("started", moment_text(Moment(std::chrono::seconds(record.started)))),
        {"seconds", fmt::format("{:.3f}", record.seconds)},
        {"version", record.version},
        {"command", record.command}})
    visit({.type = run, .name = key, .detail = value});
}

std::optional<uint64_t> function_budget(const Ledger& ledger) {
  const auto has_cut = [&](std::string_view name) {
    const auto found = std::ranges::find(ledger.steps, name, &Step::name);
    return found != ledger.steps.end() && found->functions.after < found->functions.before;
  };
  return has_cut("keep") && !has_cut("keep-samples") && !has_cut("output-size-limit")
             ? ledger.budget
             : std::nullopt;
}

std::map<std::string_view, Skipped> skipped_by_reason(const Ledger& ledger) {
  std::map<std::string_view, Skipped> by_reason;
  for (const InputRecord& one : ledger.inputs) {
    if (one.status != InputRecord::Status::skipped) continue;
    std::string_view reason = one.error;
    if (reason.empty()) reason = "its output had failed already";
    // This reason names a file, which differs each time.
    if (reason.starts_with("a link ")) reason = "it is a link to a file that is read anyway";
    ++by_reason.try_emplace(reason, Skipped{0, one.path}).first->second.count;
  }
  return by_reason;
}

std::string kept(const std::optional<Change>& change) {
  return change ? fmt::format("{} of {}", with_commas(change->after), with_commas(change->before))
                : "";
}

std::string shown_name(const Fate& fate) {
  return fate.is_redacted && fate.name.empty() ? "(redacted)" : fate.name;
}

std::string sources_text(const Fate& fate) {
  std::string text;
  for (const auto& [name, samples] : fate.sources)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, with_commas(samples));
  return text;
}

}  // namespace profmill::report
