#include "cli/commands.h"

#include <array>

#include "cli/console.h"
#include "report/terminal.h"

namespace profmill::cli {

std::span<const Command> commands() {
  static constexpr std::array all = {
      Command{"merge", command::merge, "INPUT... -o OUTPUT",
              "Merge, filter and trim many profiles into one",
              "--source field=75,field.afdo.xz --source bench=25,bench.afdo.bz2 --keep 20000 -o "
              "out.afdo",
              merge_command},
      Command{"show", command::show, "FILE", "Say what a profile holds",
              "out.afdo --topn 20 --demangle", show_command},
      Command{"remove-cold-functions", command::remove_cold_functions, "--number N",
              "Keep the hottest functions, as ChromeOS's remove_cold_functions.py does",
              "--input in.txt --output out.txt --number 20000", remove_cold_functions_command},
      Command{"remove-indirect-calls", command::remove_indirect_calls, "",
              "Drop all call targets, as ChromeOS's remove_indirect_calls.py does",
              "--input in.txt --output out.txt", remove_indirect_calls_command},
  };
  return all;
}

Exit conclude(const Outcome& outcome, const Settings& settings) {
  const Ledger& ledger = outcome.ledger;
  for (const std::string& warning : ledger.warnings) log_warning(warning);
  if (settings.timings) log_requested(report::timings_table(outcome.timings));
  if (ledger.status == Ledger::Status::done) return Exit::done;
  log_error(ledger.error);
  if (ledger.wrong_usage) return Exit::usage;
  return ledger.status == Ledger::Status::refused ? Exit::refused : Exit::failed;
}

}  // namespace profmill::cli
