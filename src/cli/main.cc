#include <algorithm>
#include <filesystem>
#include <span>

#include "cli/argument_files.h"
#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/process.h"
#include "util/fail.h"
#include "util/strings.h"
#include "util/threads.h"

namespace profmill::cli {
namespace {

Exit print_version() {
  print("profmill " PROFMILL_VERSION "\n");
  return Exit::done;
}

/// Scripts that were written for llvm-profdata expect its lines from `show`, and no summaries.
void stand_in_for_llvm(Settings& settings) {
  settings.llvm.is_asked_for = settings.quiet = true;
  set_console({.quiet = true, .json = settings.json_log});
}

Exit dispatch(const std::filesystem::path& program, Arguments expanded) {
  std::vector<char*> arguments;
  arguments.reserve(expanded.words.size());
  for (std::string& word : expanded.words) arguments.push_back(word.data());
  if (arguments.empty()) {
    log_requested(program_help());
    return Exit::usage;
  }
  const std::string_view name = arguments.front();
  if (name == "--help" || name == "-help" || name == "-h" || name == "help") {
    print(program_help());
    return Exit::done;
  }
  if (name == "--version" || name == "-version") return print_version();
  const auto command = std::ranges::find(commands(), name, &Command::name);
  if (command == commands().end()) {
    std::vector<std::string_view> names(commands().size());
    std::ranges::transform(commands(), names.begin(), &Command::name);
    const std::optional<std::string_view> near = nearest(name, names);
    fail<UsageError>("unknown command {}; {}", quote(name),
                     near ? fmt::format("did you mean {}?", *near) : "see 'profmill --help'");
  }

  Settings settings = parse_arguments(command->bit, arguments);
  if (settings.help) {
    print(command_help(*command));
    return Exit::done;
  }
  if (settings.version) return print_version();
  settings.argument_files = expanded.files;
  if (program.filename().native().find("llvm-profdata") != std::string::npos)
    stand_in_for_llvm(settings);

  Exit status = Exit::failed;
  with_threads(settings.job.threads, [&] {
    status = command->run(settings);
    end_process_quickly(static_cast<int>(status));
  });
  return status;
}

}  // namespace
}  // namespace profmill::cli

int main(int argc, char** argv) {
  using namespace profmill::cli;
  return static_cast<int>(guarded([&] {
    prepare_process();
    const std::span typed(argv, static_cast<size_t>(argc));
    return dispatch(typed.front(), expand_argument_files(typed.subspan(1)));
  }));
}
