// What a finished job says on standard error.

#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "io/file.h"
#include "report/terminal.h"

namespace profmill::cli {
namespace {

void log_invalid_inputs(const Ledger& ledger, bool skipped) {
  for (const InputRecord& input : ledger.inputs) {
    if (input.status != InputRecord::Status::invalid) continue;
    const std::string message = fmt::format("{}: {}", io::shown_input(input.path), input.error);
    if (skipped) {
      log_warning("skipped " + message);
    } else if (message != ledger.error) {
      log_error(message);
    }
  }
}

}  // namespace

void log_warnings(const Warnings& warnings) {
  for (const Warning& warning : warnings) log_warning(warning.text());
}

Exit conclude(const Outcome& outcome, const Settings& settings) {
  const Ledger& ledger = outcome.ledger;
  log_warnings(outcome.warning_totals());
  if (settings.timings) log_requested(report::timings_table(outcome));
  log_invalid_inputs(ledger, settings.job.failures.skips_invalid());
  if (outcome.outputs) {
    for (const Ledger& output : *outcome.outputs) {
      // What stopped the whole job is said once, below.
      if (output.status != Ledger::Status::done && output.error != ledger.error)
        log_error(fmt::format("{} is not written: {}", output.output, output.error));
    }
  }
  if (ledger.status == Ledger::Status::done) return Exit::done;
  log_error(ledger.error);
  if (ledger.wrong_usage) return Exit::usage;
  return ledger.status == Ledger::Status::refused ? Exit::refused : Exit::failed;
}

}  // namespace profmill::cli
