#include <getopt.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <exception>
#include <filesystem>
#include <map>
#include <vector>

#include <boost/algorithm/string/replace.hpp>

#include "cli/console.h"
#include "cli/llvm_options.h"
#include "cli/options.h"
#include "cli/values.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

/// `name` of `--name=value`.
std::string_view typed_name(std::string_view argument) {
  if (!consume(argument, "--")) consume(argument, "-");
  return argument.substr(0, argument.find('='));
}

std::string shell_command(const std::vector<std::string_view>& arguments) {
  std::string command = "profmill";
  for (const std::string_view argument : arguments) {
    const bool is_plain = !argument.empty() && std::ranges::all_of(argument, [](unsigned char c) {
      return std::isalnum(c) != 0 || std::strchr("%+,-./:=@_", c) != nullptr;
    });
    command += is_plain ? fmt::format(" {}", argument)
                        : fmt::format(" '{}'", boost::algorithm::replace_all_copy(
                                                   std::string(argument), "'", R"('\'')"));
  }
  return command;
}

/// Whether two valid values of an option mean the same.
bool agree(const Option& option, std::string_view first, std::string_view second) {
  switch (option.type) {
    case Option::Type::boolean:
      return parse_bool(first) == parse_bool(second);
    case Option::Type::whole:
      return parse_number(first) == parse_number(second);
    case Option::Type::file:
      return std::filesystem::path(first).lexically_normal() ==
             std::filesystem::path(second).lexically_normal();
    default:
      return first == second;
  }
}

class ArgumentParser {
 public:
  explicit ArgumentParser(Commands command) : command_(command) {
    for (const Option* option : options_of(command)) {
      for (const char* name : option->names) {
        long_options_.push_back(
            {name, option->implied_value.empty() ? required_argument : optional_argument, nullptr,
             0});
      }
    }
    long_options_.push_back({});
  }

  Settings parse(std::span<char*> arguments) && {
    constexpr int operand = 1;
    // Parsing goes on after an error, so that it is printed in the form that was asked for.
    std::exception_ptr first_error;
    const std::vector<std::string_view> typed(arguments.begin(), arguments.end());
    std::vector<std::string> discreet(typed.begin(), typed.end());
    optind = 0;
    for (size_t next = 1;; next = static_cast<size_t>(optind)) {
      // Only -j takes an attached value: `-outptu=x` must not be read as `-o utptu=x`.
      const int found = getopt_long_only(static_cast<int>(arguments.size()), arguments.data(),
                                         "-:j:", long_options_.data(), nullptr);
      if (found == -1) break;
      settings_.position = next;
      if (found == operand) {
        settings_.add_operand(optarg);
        continue;
      }
      const std::string_view name = found == 'j' ? "j" : typed_name(arguments[next]);
      try {
        if (found == ':' && find_option(command_, name) != nullptr)
          fail<UsageError>("{} needs a value", dashed(name));
        if (!apply(name, optarg).may_be_secret) continue;
        // The value ends the last argument that was read.
        std::string& argument = discreet[static_cast<size_t>(optind) - 1];
        argument.replace(argument.size() - std::strlen(optarg), std::string::npos, "(hidden)");
      } catch (const UsageError&) {
        if (!first_error) first_error = std::current_exception();
      }
    }
    settings_.position = arguments.size();
    for (const char* rest : arguments.subspan(static_cast<size_t>(optind)))
      settings_.add_operand(rest);
    set_console({.quiet = settings_.quiet, .json = settings_.json_log});
    if (first_error) std::rethrow_exception(first_error);
    settings_.command = shell_command(typed);
    settings_.discreet_command = shell_command({discreet.begin(), discreet.end()});
    return std::move(settings_);
  }

 private:
  const Option& apply(std::string_view name, const char* given) {
    // getopt also accepts abbreviations, which any new option could break.
    const Option* const known = find_option(command_, usual_spelling(name));
    if (known == nullptr) {
      refuse_llvm_option(command_, name);
      fail<UsageError>("unknown option {}{}", dashed(name), suggest_option(command_, name, "--"));
    }
    const Option& option = *known;
    const std::string_view value = given != nullptr ? given : option.implied_value;
    try {
      option.set(settings_, value);
    } catch (const UsageError& error) {
      fail<UsageError>("{}: {}", dashed(name), error.what());
    }
    const auto [earlier, is_first] = values_.emplace(&option, value);
    if (!is_first && !option.repeatable && !agree(option, earlier->second, value)) {
      fail<UsageError>("{} is given twice, as {} and {}", dashed(name), quote(earlier->second),
                       quote(value));
    }
    return option;
  }

  Commands command_;
  std::vector<::option> long_options_;
  std::map<const Option*, std::string_view> values_;
  Settings settings_;
};

}  // namespace

Settings parse_arguments(Commands command, std::span<char*> arguments) {
  return ArgumentParser(command).parse(arguments);
}

}  // namespace profmill::cli
