// What a finished job says on standard error.

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "io/file.h"
#include "report/terminal.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

/// A warning that many outputs share is printed once.
void log_output_warnings(const std::vector<Ledger>& outputs) {
  std::map<std::string_view, size_t> times;
  for (const Ledger& output : outputs) {
    for (const std::string& warning : output.warnings) ++times[warning];
  }
  for (const Ledger& output : outputs) {
    for (const std::string& warning : output.warnings) {
      const size_t count = std::exchange(times[warning], 0);
      if (count == 0) continue;
      log_warning(fmt::format("{}{}: {}", output.output,
                              count == 1 ? "" : fmt::format(" and {} more", with_commas(count - 1)),
                              warning));
    }
  }
}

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

Exit conclude(const Outcome& outcome, const Settings& settings) {
  const Ledger& ledger = outcome.ledger;
  for (const std::string& warning : ledger.warnings) log_warning(warning);
  if (outcome.outputs) log_output_warnings(*outcome.outputs);
  if (settings.timings) log_requested(report::timings_table(outcome));
  log_invalid_inputs(ledger, settings.job.failures.skips_invalid());
  if (outcome.outputs) {
    for (const Ledger& output : *outcome.outputs) {
      if (output.status != Ledger::Status::done)
        log_error(fmt::format("{} is not written: {}", output.output, output.error));
    }
  }
  if (ledger.status == Ledger::Status::done) return Exit::done;
  log_error(ledger.error);
  if (ledger.wrong_usage) return Exit::usage;
  return ledger.status == Ledger::Status::refused ? Exit::refused : Exit::failed;
}

}  // namespace profmill::cli
