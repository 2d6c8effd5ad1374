#include "cli/arguments.h"

#include <getopt.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

/// `name` of `--name=value`.
std::string_view typed_name(std::string_view argument) {
  if (!consume(argument, "--")) consume(argument, "-");
  return argument.substr(0, argument.find('='));
}

class ArgumentParser {
 public:
  explicit ArgumentParser(Commands command) {
    for (const Option* option : options_of(command)) {
      for (const char* name : option->names) {
        by_name_[name] = option;
        long_options_.push_back(
            {name, option->implied_value.empty() ? required_argument : optional_argument, nullptr,
             0});
      }
    }
    long_options_.push_back({});
  }

  Settings parse(std::span<char*> arguments) && {
    constexpr int operand = 1;
    optind = 0;
    for (size_t next = 1;; next = static_cast<size_t>(optind)) {
      // Only -j takes an attached value: `-outptu=x` must not be read as `-o utptu=x`.
      const int found = getopt_long_only(static_cast<int>(arguments.size()), arguments.data(),
                                         "-:j:", long_options_.data(), nullptr);
      if (found == -1) break;
      if (found == operand) {
        settings_.operands.emplace_back(optarg);
        continue;
      }
      const std::string_view name = found == 'j' ? "j" : typed_name(arguments[next]);
      if (found == ':' && by_name_.contains(name))
        fail<UsageError>("{} needs a value", dashed(name));
      apply(name, optarg);
    }
    settings_.operands.insert(settings_.operands.end(), arguments.begin() + optind,
                              arguments.end());
    return std::move(settings_);
  }

 private:
  void apply(std::string_view name, const char* given) {
    // getopt also accepts abbreviations, which any new option could break.
    const auto known = by_name_.find(name);
    if (known == by_name_.end()) fail<UsageError>("unknown option {}", printable(dashed(name)));
    const Option& option = *known->second;
    const std::string_view value = given != nullptr ? given : option.implied_value;
    const auto [earlier, is_first] = values_.emplace(&option, value);
    if (!is_first && !option.repeatable && earlier->second != value) {
      fail<UsageError>("{} is given twice, as {} and {}", dashed(name), quote(earlier->second),
                       quote(value));
    }
    try {
      option.apply(settings_, value);
    } catch (const UsageError& error) {
      fail<UsageError>("{}: {}", dashed(name), error.what());
    }
  }

  std::map<std::string_view, const Option*> by_name_;
  std::vector<::option> long_options_;
  std::map<const Option*, std::string_view> values_;
  Settings settings_;
};

}  // namespace

Settings parse_arguments(Commands command, std::span<char*> arguments) {
  return ArgumentParser(command).parse(arguments);
}

}  // namespace profmill::cli
