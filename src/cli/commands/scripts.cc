// The two ChromeOS scripts, as jobs.

#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "io/file.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

JobRequest text_filter(const Settings& settings) {
  if (!settings.operands.empty()) {
    fail<UsageError>("unexpected {}; name the input with --input",
                     quote(settings.operands.front()));
  }
  Job job = settings.job;
  job.inputs = {{.path = settings.script_input, .source = ""}};
  job.output = job.output.value_or(std::string(io::standard_stream));
  job.reading.kind = ProfileKind::sample;
  job.gates.allow_empty = true;
  job.encoding = {.format = Format::text};
  return {.job = std::move(job),
          .ends_process = true,
          .accept_empty = true,
          .like_scripts = true,
          .first_labelling_input = 1};
}

/// The words, and the order of the arithmetic, are those that the script's users parse.
void log_retained(const Change& functions, std::string_view which) {
  const double percent = functions.before == 0 ? 100
                                               : 100.0 * static_cast<double>(functions.after) /
                                                     static_cast<double>(functions.before);
  log_progress(fmt::format("Retained {}/{} ({:.1f}%) functions {}", functions.after,
                           functions.before, percent, which));
}

void log_sources(const Ledger& ledger) {
  const Change& cwp = ledger.sources[0].exclusive_functions;
  const Change& benchmark = ledger.sources[1].exclusive_functions;
  const Change& both = ledger.shared_functions;
  log_retained(cwp, "only appear in the CWP profile");
  log_retained(benchmark, "only appear in the benchmark profile");
  log_retained(both, "appear in both CWP and benchmark profiles");
  const Change neither{ledger.functions.before - cwp.before - benchmark.before - both.before,
                       ledger.functions.after - cwp.after - benchmark.after - both.after};
  if (neither.before > 0) log_retained(neither, "appear in neither profile");
}

}  // namespace

Exit remove_cold_functions_command(Settings& settings) {
  JobRequest request = text_filter(settings);
  Job& job = request.job;
  if (!job.budgets.keep) fail<UsageError>("--number is required");
  if (settings.cwp && settings.benchmark) {
    job.inputs.push_back({.path = *settings.cwp, .source = "cwp"});
    job.inputs.push_back({.path = *settings.benchmark, .source = "benchmark"});
  } else if (settings.cwp || settings.benchmark) {
    fail<UsageError>("give both --cwp and --benchmark, or neither");
  }

  const Outcome outcome = run_with_progress(std::move(request));
  const Ledger& ledger = outcome.ledger;
  if (ledger.status == Ledger::Status::done && ledger.functions.before > 0) {
    log_retained(ledger.functions, "in the profile");
    if (settings.cwp) log_sources(ledger);
  }
  return conclude(outcome, settings);
}

Exit remove_indirect_calls_command(Settings& settings) {
  settings.job.passes.remove_call_targets = true;
  return conclude(run_with_progress(text_filter(settings)), settings);
}

}  // namespace profmill::cli
