#include "cli/llvm_options.h"

#include <algorithm>

#include "util/fail.h"

namespace profmill::cli {
namespace {

struct Refusal {
  Commands commands = 0;
  std::vector<std::string_view> names;
  std::string_view reason;
};

/// docs/migrating.md lists these, and a test compares both with llvm-profdata's help.
const std::vector<Refusal>& refusals() {
  static const std::vector<Refusal> all = {
      {command::jobs,
       {"supplement-instr-with-sample", "instr-prof-cold-threshold", "suppl-min-size-threshold",
        "zero-counter-threshold"},
       "profmill does not adjust an instrumentation profile by a sample profile"},
      {command::jobs,
       {"memprof-version", "memprof-full-schema", "memprof-random-hotness",
        "memprof-random-hotness-seed"},
       "profmill carries MemProf sections through as they are, and makes none"},
      {command::show,
       {"memory", "profiled-binary"},
       "profmill carries MemProf sections through as they are, and cannot list them"},
      {command::jobs,
       {"debuginfod"},
       "profmill uses no network; fetch the files first, and give --debug-file-directory"},
      {command::jobs, {"dump-input-file-list"}, "--dry-run lists the inputs with their weights"},
      {command::all,
       {"print-options", "print-all-options"},
       "it lists LLVM's own settings; for a merge, --dry-run prints profmill's"},
  };
  return all;
}

}  // namespace

std::string_view usual_spelling(std::string_view name) {
  return name == "help-list" || name == "help-hidden" || name == "help-list-hidden" ? "help" : name;
}

void refuse_llvm_option(Commands command, std::string_view name) {
  for (const Refusal& refusal : refusals()) {
    if ((refusal.commands & command) != 0 && std::ranges::count(refusal.names, name) > 0)
      fail<UsageError>("{} is not supported: {}", dashed(name), refusal.reason);
  }
}

}  // namespace profmill::cli
