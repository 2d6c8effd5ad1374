#include "cli/commands/commands.h"

#include <array>

#include <fmt/format.h>

#include "cli/console.h"
#include "job/gates.h"
#include "report/terminal.h"
#include "util/fail.h"

namespace profmill::cli {
namespace {

void log_invalid_inputs(const Ledger& ledger, bool skipped) {
  for (const InputRecord& input : ledger.inputs) {
    if (input.status != InputRecord::Status::invalid) continue;
    const std::string message = failure_of(input);
    if (skipped || input.is_excused) {
      log_warning("skipped " + message);
    } else if (message != ledger.error) {
      log_error(message);
    }
  }
}

}  // namespace

std::span<const Command> commands() {
  static constexpr std::array all = {
      Command{"merge", command::merge, "INPUT... -o OUTPUT",
              "Merge, filter and trim many profiles into one",
              "--source field=75,field.afdo.xz --source bench=25,bench.afdo.bz2 --keep 20000 -o "
              "out.afdo",
              merge_command},
      Command{"batch", command::batch, "INPUT... --out-dir DIR",
              "Process each profile, or each group, into its own output",
              "profiles.tar.zst --group-by '([^/]+)/[^/]+$' --latest 5 --keep 2000 --out-dir out",
              batch_command},
      Command{"run", command::run, "JOB.toml", "Run the merges and batches of a job file",
              "nightly.toml --dry-run", run_command},
      Command{"trend", command::trend, "REPORT... -o FILE",
              "Show the JSON reports of many runs as a history", "reports -o trend.html",
              trend_command},
      Command{"show", command::show, "FILE", "Say what a profile holds",
              "out.afdo --topn 20 --demangle", show_command},
      Command{"diff", command::diff, "OLD NEW", "Say how two profiles differ",
              "old.afdo new.afdo --match-renamed --demangle", diff_command},
      Command{"overlap", command::diff, "OLD NEW", "The same as diff", "old.afdo new.afdo",
              diff_command},
      Command{"order", command::order, "FILE", "Order functions by temporal traces, for the linker",
              "app.profdata -o app.order", order_command},
      Command{"check", command::check, "PROFILE... --absent REGEX | PROFILE --against ELF",
              "Make sure that profiles hold no unwanted name, or still fit a binary",
              "public.afdo --absent 'Secret|^internal::'", check_command},
      Command{"hotspots", command::hotspots, "RECORDING...",
              "Total perf.data recordings per event, method and instruction",
              "perf.data --dso '*.odex' --method onDraw", hotspots_command},
      Command{"annotate-cfg", command::annotate_cfg, "--cfg FILE --perf-data RECORDING...",
              "Write sample counts into ART's control-flow graphs, as perf2cfg does",
              "--cfg app.cfg --perf-data perf.data", annotate_cfg_command},
      Command{"remove-cold-functions", command::remove_cold_functions, "--number N",
              "Keep the hottest functions, as ChromeOS's remove_cold_functions.py does",
              "--input in.txt --output out.txt --number 20000", remove_cold_functions_command},
      Command{"remove-indirect-calls", command::remove_indirect_calls, "",
              "Drop all call targets, as ChromeOS's remove_indirect_calls.py does",
              "--input in.txt --output out.txt", remove_indirect_calls_command},
      Command{"manual", command::manual, "man|bash|zsh",
              "Print the man page, or a shell's completions", "man | man -l -", manual_command},
  };
  return all;
}

Exit guarded(const std::function<Exit()>& work) try {
  return work();
} catch (const UsageError& error) {
  log_error(error.what());
  return Exit::usage;
} catch (...) {
  log_error(current_failure());
  return Exit::failed;
}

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
