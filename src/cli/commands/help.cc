#include <fmt/format.h>

#include "cli/commands/commands.h"

namespace profmill::cli {
namespace {

std::string entry(std::string_view term, std::string_view text) {
  constexpr size_t column = 28;
  if (term.size() >= column) return fmt::format("  {}\n  {:{}}{}\n", term, "", column, text);
  return fmt::format("  {:{}}{}\n", term, column, text);
}

}  // namespace

std::string spelling(const Option& option) {
  std::string text;
  for (const std::string_view name : option.names)
    text += (text.empty() ? "" : ", ") + dashed(name);
  if (option.value.empty()) return text;
  return option.implied_value.empty() ? fmt::format("{} {}", text, option.value)
                                      : fmt::format("{}[={}]", text, option.value);
}

std::string program_help() {
  std::string text =
      "profmill merges, filters and trims compiler profiles, on every core.\n\n"
      "Usage: profmill COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands()) text += entry(command.name, command.summary);
  return text +
         fmt::format("\n'profmill COMMAND --help' lists a command's options.\nExit status: {}\n",
                     exit_statuses);
}

std::string command_help(const Command& command) {
  std::string text = fmt::format(
      "Example: profmill {0} {1}\n\n{2}.\nUsage: profmill {0} [OPTIONS]{3}{4}\n", command.name,
      command.example, command.summary, command.synopsis.empty() ? "" : " ", command.synopsis);
  for (const OptionGroup& group : option_groups()) {
    if ((group.commands & command.bit) == 0) continue;
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) text += entry(spelling(option), option.help);
  }
  return text;
}

}  // namespace profmill::cli
