#include <algorithm>

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/spelling.h"

namespace profmill::cli {

void Option::set(Settings& settings, std::string_view given) const {
  apply(settings, given);
  settings.given.emplace_back(this, given);
}

std::vector<const Option*> options_of(Commands command) {
  std::vector<const Option*> options;
  for (const OptionGroup& group : option_groups()) {
    if ((group.commands & command) == 0) continue;
    for (const Option& option : group.options) options.push_back(&option);
  }
  return options;
}

std::string dashed(std::string_view name) {
  return fmt::format("{}{}", name.size() == 1 ? "-" : "--", name);
}

const Option* find_option(Commands commands, std::string_view name) {
  for (const Option* option : options_of(commands)) {
    if (std::ranges::count(option->names, name) > 0) return option;
  }
  return nullptr;
}

std::string suggest_option(Commands commands, std::string_view name, std::string_view dashes) {
  std::vector<std::string_view> names;
  for (const Option* option : options_of(commands)) names.emplace_back(option->names.front());
  const std::optional<std::string_view> near = nearest(name, names);
  return near ? fmt::format("; did you mean {}{}?", dashes, *near) : "";
}

}  // namespace profmill::cli
