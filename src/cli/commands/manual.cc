// The man page and shell completions, made from the tables of commands and options.

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/values.h"

namespace profmill::cli {
namespace {

using boost::algorithm::replace_all_copy;

std::string roff(std::string_view text) {
  return replace_all_copy(
      replace_all_copy(replace_all_copy(std::string(text), "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

/// For a description within single quotes and brackets.
std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == ':') escaped += '\\';
    escaped += c == '\'' ? std::string("'\\''") : std::string(1, c);
  }
  return escaped;
}

/// The words of a value such as `nest|flat`; nothing for any other.
std::string choices_of(const Option& option) {
  const bool lists_choices = option.value.find('|') != std::string_view::npos &&
                             option.value.find('%') == std::string_view::npos;
  return lists_choices ? replace_all_copy(std::string(option.value), "|", " ") : "";
}

std::string zsh_option(const Option& option, std::string_view name) {
  const std::string start = fmt::format("'{}{}", option.repeatable ? "*" : "", dashed(name));
  if (option.value.empty()) return fmt::format("{}[{}]'", start, zsh_text(option.help));
  const std::string choices = choices_of(option);
  const std::string_view joint = option.implied_value.empty() ? "=" : "=-";
  return fmt::format("{}{}[{}]:{}:{}'", start, name.size() == 1 ? "" : joint, zsh_text(option.help),
                     zsh_text(option.value), choices.empty() ? "_files" : "(" + choices + ")");
}

std::string man_page() {
  std::string page =
      ".TH PROFMILL 1 \"\" \"profmill " PROFMILL_VERSION
      "\"\n"
      ".SH NAME\nprofmill \\- merge, filter and trim compiler profiles on every core\n"
      ".SH SYNOPSIS\n.B profmill\n.I COMMAND\n.RI [ OPTIONS ]\n"
      ".SH DESCRIPTION\nOptions take one dash or two, and = or a space. "
      "Data goes to standard output, and all else to standard error.\n";
  for (const Command& command : commands()) {
    page +=
        fmt::format(".SH {0}\n{1}.\n.PP\n.B profmill {0}\n{2}\n.PP\nExample: profmill {0} {3}\n",
                    roff(command.name), roff(command.summary),
                    roff(fmt::format("[OPTIONS] {}", command.synopsis)), roff(command.example));
    for (const OptionGroup& group : option_groups()) {
      if ((group.commands & command.bit) == 0) continue;
      page += fmt::format(".SS {}\n", roff(group.title));
      for (const Option& option : group.options)
        page += fmt::format(".TP\n.B {}\n\\&{}\n", roff(spelling(option)), roff(option.help));
    }
  }
  return page +
         fmt::format(".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n",
                     exit_statuses);
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += fmt::format(" {}", command.name);
    std::string options;
    for (const Option* option : options_of(command.bit)) {
      options += " " + dashed(option->names.front());
      if (!choices_of(*option).empty())
        cases += fmt::format("    '{} {}') words='{}' ;;\n", command.name,
                             dashed(option->names.front()), choices_of(*option));
    }
    cases += fmt::format("    '{} '*) [[ $2 != -* ]] || words='{}' ;;\n", command.name,
                         options.substr(1));
  }
  return fmt::format(R"x(_profmill() {{
  local words=
  case "${{COMP_WORDS[1]}} $3" in
{}  esac
  ((COMP_CWORD > 1)) || words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _profmill profmill
)x",
                     cases, names.substr(1));
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += fmt::format("  '{}:{}'\n", command.name, zsh_text(command.summary));
    cases += fmt::format("  {}) _arguments", command.name);
    for (const Option* option : options_of(command.bit)) {
      for (const std::string_view name : option->names)
        cases += " \\\n    " + zsh_option(*option, name);
    }
    cases += " \\\n    '*:file:_files' ;;\n";
  }
  return fmt::format(
      "#compdef profmill\nlocal -a subcommands=(\n{})\nif ((CURRENT == 2)); then\n  _describe "
      "command subcommands\n  return\nfi\n"
      "shift words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
      names, cases);
}

}  // namespace

Exit manual_command(Settings& settings) {
  using Make = std::string (*)();
  if (settings.operands.size() != 1) fail<UsageError>("manual takes one of man, bash, zsh");
  print(parse_choice<Make>(
      settings.operands.front(),
      {{"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}})());
  return Exit::done;
}

}  // namespace profmill::cli
