// The one table of options. Parsing and help are both made from it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/settings.h"

namespace profmill::cli {

/// A set of commands, one bit each.
using Commands = uint32_t;

namespace command {
inline constexpr Commands merge = 1U << 0;
inline constexpr Commands remove_cold_functions = 1U << 1;
inline constexpr Commands remove_indirect_calls = 1U << 2;
inline constexpr Commands show = 1U << 3;
inline constexpr Commands batch = 1U << 4;
inline constexpr Commands run = 1U << 5;
inline constexpr Commands diff = 1U << 6;
inline constexpr Commands hotspots = 1U << 7;
inline constexpr Commands annotate_cfg = 1U << 8;
inline constexpr Commands manual = 1U << 9;
inline constexpr Commands check = 1U << 10;
inline constexpr Commands trend = 1U << 11;
inline constexpr Commands order = 1U << 12;
inline constexpr Commands recordings = hotspots | annotate_cfg;
inline constexpr Commands jobs = merge | batch;
inline constexpr Commands scripts = remove_cold_functions | remove_indirect_calls;
inline constexpr Commands all = ~Commands{0};
}  // namespace command

struct Option {
  enum class Type : uint8_t {
    boolean,
    whole,
    quantity,  ///< A number, or text such as `16G`.
    text,
    file,
  };
  using Apply = std::function<void(Settings&, std::string_view value)>;

  /// The main name, and then any others, without dashes.
  std::vector<const char*> names;
  Type type = Type::text;
  /// What help calls the value; empty for a flag.
  std::string_view value;
  std::string_view help;
  /// Throws UsageError for a bad value.
  Apply apply;
  /// If not empty, the value is optional, and this stands in for it.
  std::string_view implied_value;
  bool repeatable = false;
  /// Its value may name a function, so a job that redacts keeps it out of its reports.
  bool may_be_secret = false;

  /// Applies a value, and notes it in the settings.
  void set(Settings& settings, std::string_view given) const;
};

struct OptionGroup {
  std::string_view title;
  Commands commands = 0;
  std::vector<Option> options;
};

const std::vector<OptionGroup>& option_groups();

/// The options that a command takes.
std::vector<const Option*> options_of(Commands command);

/// `-o` for `o`, and `--output` for `output`.
std::string dashed(std::string_view name);

/// By any of its names; null if none of the commands has it.
const Option* find_option(Commands commands, std::string_view name);

/// "; did you mean ...?" with the option that is near `name`, after `dashes`; or nothing.
std::string suggest_option(Commands commands, std::string_view name, std::string_view dashes);

/// The choice that `typed` most likely is a slip for, if any is near.
std::optional<std::string_view> nearest(std::string_view typed,
                                        const std::vector<std::string_view>& choices);

/// Parses a command's arguments; the first is its name. Options take one dash or two and `=` or a
/// space, and may follow operands. Sets up the console as they say. Throws UsageError.
Settings parse_arguments(Commands command, std::span<char*> arguments);

}  // namespace profmill::cli
