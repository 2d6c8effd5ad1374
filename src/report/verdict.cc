#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "report/document.h"
#include "text/table.h"
#include "util/strings.h"

namespace profmill::report {
namespace {

using Status = Ledger::Status;

/// More would not fit the first screen of a phone. The tables have them all.
constexpr size_t most_named = 3;

std::string_view what_befell(Status status) {
  return status == Status::refused ? "was refused" : "failed";
}

void name_some(std::vector<std::string> lines, std::string_view noun, Verdict& verdict) {
  const size_t count = lines.size();
  std::ranges::move(lines | std::views::take(most_named), std::back_inserter(verdict.points));
  if (count > most_named)
    verdict.points.push_back(
        fmt::format("The tables below name {}.", count_of(count - most_named, noun)));
}

void judge_outputs(const Ledger& totals, const std::vector<Ledger>& outputs, Verdict& verdict) {
  std::vector<std::string> not_written;
  std::vector<std::string> kept_least;
  size_t done = 0;
  for (const Ledger* output : worst_first(outputs)) {
    if (output->status == Status::done) {
      if (++done <= most_named && kept_by_output(*output) < 1)
        kept_least.push_back(
            fmt::format("{} ({})", output->output, percent(kept_by_output(*output))));
    } else if (output->error != totals.error) {
      not_written.push_back(
          fmt::format("{} {}: {}", output->output, what_befell(output->status), output->error));
    }
  }
  if (totals.status == Status::done) {
    verdict.detail = fmt::format("it made {}.", count_of(done, "output"));
  } else if (done > 0) {
    verdict.summary =
        fmt::format("The job made {} of {}", with_commas(done), count_of(outputs.size(), "output"));
  }
  name_some(std::move(not_written), "more unwritten output", verdict);
  if (!kept_least.empty())
    verdict.points.push_back(
        fmt::format("Kept the least of their samples: {}.", fmt::join(kept_least, ", ")));
}

}  // namespace

Verdict verdict_of(const Outcome& outcome) {
  const Ledger& ledger = outcome.ledger;
  Verdict verdict{"The job succeeded",
                  ledger.output.empty() ? "no profile was asked for." : "it wrote the profile."};
  if (ledger.status != Status::done)
    verdict = {fmt::format("The job {}", what_befell(ledger.status)), ledger.error, true};
  if (outcome.outputs) judge_outputs(ledger, *outcome.outputs, verdict);

  std::vector<std::string> odd_inputs;
  for (const InputRecord& input : ledger.inputs) {
    if (input.status != InputRecord::Status::invalid) continue;
    const auto names_it = [cause = input.path + ": " + input.error](const std::string& text) {
      return text.ends_with(cause);
    };
    if (!names_it(verdict.detail) && std::ranges::none_of(verdict.points, names_it))
      odd_inputs.push_back(fmt::format("The input {} is bad: {}", input.path, input.error));
  }
  for (const InputRecord& input : ledger.inputs) {
    if (input.is_thin) odd_inputs.push_back(fmt::format("The input {} is thin.", input.path));
  }
  name_some(std::move(odd_inputs), "more bad or thin input", verdict);
  for (const Warning& warning : outcome.warning_totals()) {
    if (warning.kind == Warning::Kind::baseline_waived)
      verdict.points.push_back("Warning: " + warning.text());
  }
  return verdict;
}

}  // namespace profmill::report
