#include "report/terminal.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "report/walk.h"
#include "text/table.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

std::string unusable(const Change& inputs) {
  if (inputs.after == inputs.before) return "";
  return fmt::format("({} of {} unusable)", with_commas(inputs.before - inputs.after),
                     count_of(inputs.before, "input"));
}

std::string source_table(std::vector<Row> sources, const Figures& total) {
  constexpr size_t longest = 15;
  const size_t count = sources.size();
  if (count > longest) {
    std::ranges::stable_sort(sources, {},
                             [](const Row& row) { return rank_of(row.figures.retained); });
    sources.resize(longest - 1);
  }
  std::vector<TextRow> rows = {
      {"source", "share", "functions kept", "exclusive kept", "samples kept"}};
  for (const Row& source : sources) {
    const Figures& figures = source.figures;
    rows.push_back({printable(source.source), percent(figures.share), kept(figures.functions),
                    kept(figures.exclusive_functions), percent(figures.retained)});
    rows.back().push_back(unusable(figures.inputs.value_or(Change())));
  }
  if (count > longest)
    rows.push_back({fmt::format("({} that kept more)", with_commas(count - sources.size()))});
  if (count != 1) rows.push_back({"total", "", kept(total.functions), "", percent(total.retained)});
  return align(rows);
}

std::string worst_outputs(const std::vector<Ledger>& outputs) {
  constexpr size_t longest = 5;
  std::vector<TextRow> rows = {{"worst outputs", "functions kept", "samples kept"}};
  const std::vector<const Ledger*> ranked = worst_first(outputs);
  for (const Ledger* output : ranked | std::views::take(longest)) {
    const bool is_done = output->status == Ledger::Status::done;
    const double share = kept_by_output(*output);
    if (is_done && output->functions.after == output->functions.before && !(share < 1)) break;
    rows.push_back({printable(output->output), kept(output->functions), percent(share),
                    is_done
                        ? unusable({output->inputs.size(), output->count(InputRecord::Status::ok)})
                        : fmt::format("({})", name_of(output->status))});
  }
  return rows.size() > 1 ? align(rows) : "";
}

std::string output_listing(const Ledger& output) {
  std::string text = output.output.empty() ? "(no profile)" : printable(output.output);
  if (output.up_to_date) text += " (up to date)";
  if (!output.error.empty())
    text += fmt::format(" (cannot be written: {})", printable(output.error));
  text += "\n";
  for (const InputRecord& input : output.inputs) {
    if (input.status == InputRecord::Status::skipped && !input.error.empty()) continue;
    text += fmt::format("  < {} (source {}, weight {})\n", printable(input.path),
                        printable(input.source), input.weight);
  }
  return text;
}

}  // namespace

std::string retention_summary(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  std::string text = "Read " + count_of(ledger.count(InputRecord::Status::ok), "input");
  if (const uint64_t invalid = ledger.count(InputRecord::Status::invalid))
    text += fmt::format(" and left out {} invalid", with_commas(invalid));
  text += fmt::format("; kept {} {}s", kept(ledger.functions), ledger.unit());
  text += std::isnan(ledger.retained())
              ? "; samples kept: -\n"
              : fmt::format(" and {} of {}.\n", percent(ledger.retained()),
                            count_of(ledger.samples.exact_before(), "sample"));
  if (outcome.outputs) {
    const auto done = static_cast<uint64_t>(
        std::ranges::count(*outcome.outputs, Ledger::Status::done, &Ledger::status));
    const auto current =
        static_cast<uint64_t>(std::ranges::count_if(*outcome.outputs, &Ledger::up_to_date));
    text += fmt::format("Wrote {} to {}; {} up to date.\n", count_of(done - current, "output"),
                        printable(ledger.output), with_commas(current));
    if (!outcome.removed.empty())
      text +=
          fmt::format("Removed {} of earlier runs.\n", count_of(outcome.removed.size(), "output"));
  }
  Figures total;
  std::vector<Row> sources;
  std::string sentences;
  walk(ledger, [&](const Row& row) {
    if (row.type == Row::Type::total) total = row.figures;
    if (row.type == Row::Type::source) sources.push_back(row);
    if (row.headline != nullptr && !row.headline->sentence.empty())
      sentences += row.headline->sentence + "\n";
  });
  if (sources.size() > 1 || (!ledger.steps.empty() && !outcome.outputs))
    text += source_table(std::move(sources), total);
  if (outcome.outputs) text += worst_outputs(*outcome.outputs);
  return text + sentences;
}

std::string explanations(const Ledger& ledger) {
  constexpr size_t longest = 50;
  if (ledger.explained.empty())
    return "--explain: no input has such a function at the top level; it may have been inlined "
           "everywhere.\n";
  std::string text;
  for (const Fate& fate : ledger.explained | std::views::take(longest)) {
    text += fmt::format("{}{}: {}\n  rank {}{}, with {}: {}\n", printable(shown_name(fate)),
                        fate.output.empty() ? "" : " in " + printable(fate.output),
                        fate.removed_by.empty() ? "kept" : "removed by " + fate.removed_by,
                        with_commas(fate.rank),
                        fate.output.empty() ? " of " + with_commas(ledger.functions.before) : "",
                        count_of(fate.samples, "sample"), printable(sources_text(fate)));
  }
  if (ledger.explained.size() > longest)
    text += fmt::format("{} more match; a report lists them all.\n",
                        with_commas(ledger.explained.size() - longest));
  return text;
}

std::string plan_listing(const Outcome& outcome) {
  std::string text = outcome.outputs ? "" : output_listing(outcome.ledger);
  if (outcome.outputs) {
    for (const Ledger& output : *outcome.outputs) text += output_listing(output);
  }
  for (const InputRecord& input : outcome.ledger.inputs) {
    if (input.error.empty()) continue;
    text += fmt::format("{} {}: {}\n",
                        input.status == InputRecord::Status::invalid ? "invalid:" : "left out:",
                        printable(input.path), printable(input.error));
  }
  for (const std::string& path : outcome.stale) text += fmt::format("stale: {}\n", printable(path));
  for (const std::string& path : outcome.removed)
    text += fmt::format("to be removed: {}\n", printable(path));
  return text;
}

std::string timings_table(const Outcome& outcome) {
  if (outcome.timings.empty()) return "";
  std::vector<TextRow> rows = {{"stage", "elapsed", "in tasks"}};
  for (const StageTime& stage : outcome.timings) {
    rows.push_back({stage.name, fmt::format("{:.3f} s", stage.elapsed_seconds),
                    fmt::format("{:.3f} s", stage.task_seconds)});
  }
  // On two threads, one is idle exactly while the other does what cannot be shared.
  const double offered =
      static_cast<double>(outcome.threads) * outcome.timings.front().elapsed_seconds;
  const double idle = std::max(0.0, offered - outcome.processor_seconds);
  return align(rows) + fmt::format("{}: {:.3f} s at work, {:.3f} s idle ({:.1f}% of the work)\n",
                                   count_of(outcome.threads, "thread"), outcome.processor_seconds,
                                   idle, 100 * idle / outcome.processor_seconds);
}

}  // namespace profmill::report
