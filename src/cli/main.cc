#include <algorithm>
#include <span>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/options.h"
#include "cli/process.h"
#include "util/fail.h"
#include "util/strings.h"
#include "util/threads.h"

namespace profmill::cli {
namespace {

Exit dispatch(std::span<char*> arguments) {
  if (arguments.empty()) {
    log_requested(program_help());
    return Exit::usage;
  }
  const std::string_view name = arguments.front();
  if (name == "--help" || name == "-help" || name == "-h" || name == "help") {
    print(program_help());
    return Exit::done;
  }
  if (name == "--version" || name == "-version") {
    print("profmill " PROFMILL_VERSION "\n");
    return Exit::done;
  }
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
    return dispatch(std::span(argv, static_cast<size_t>(argc)).subspan(1));
  }));
}
