#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "cli/options.h"

namespace profmill::cli {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(
          row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == b[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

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

std::optional<std::string_view> nearest(std::string_view typed,
                                        const std::vector<std::string_view>& choices) {
  std::optional<std::string_view> best;
  size_t least = std::max<size_t>(2, typed.size() / 3) + 1;
  for (const std::string_view choice : choices) {
    size_t distance = edit_distance(typed, choice);
    if (typed.size() >= 4 && choice.find(typed) != std::string_view::npos)
      distance = std::min<size_t>(distance, 2);
    if (distance >= least || distance >= choice.size()) continue;
    best = choice;
    least = distance;
  }
  return best;
}

}  // namespace profmill::cli
