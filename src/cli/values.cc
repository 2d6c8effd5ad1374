#include "cli/values.h"

#include <glob.h>

#include <algorithm>
#include <cctype>

#include "io/file.h"

namespace profmill::cli {

uint64_t parse_whole(std::string_view text, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> number = parse_number(text);
  if (number && *number >= least && *number <= most) return *number;
  fail<UsageError>("expected a whole number {}, found {}",
                   most == max_count ? fmt::format("of at least {}", least)
                                     : fmt::format("from {} to {}", least, most),
                   quote(text));
}

uint64_t parse_size(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  std::string_view unit = trim(text.substr(digits.size()));
  const size_t power = unit.empty() ? std::string_view::npos
                                    : std::string_view("KMGT").find(static_cast<char>(
                                          std::toupper(static_cast<unsigned char>(unit[0]))));
  Uint128 bytes = parse_number(digits).value_or(max_count);
  if (power != std::string_view::npos) {
    bytes <<= 10 * (power + 1);
    unit.remove_prefix(1);
    consume(unit, "i");
  }
  consume(unit, "B");
  if (!unit.empty() || bytes >= max_count) {
    fail<UsageError>("expected a size such as 4096, 64K, 512M or 16G, found {}", quote(text));
  }
  return static_cast<uint64_t>(bytes);
}

Percent parse_percent(std::string_view text) {
  constexpr size_t decimals = 7;
  std::string_view fraction = text.substr(0, text.size() - 1);
  const std::string_view whole = take_until(fraction, ".");
  const std::optional<uint64_t> billionths =
      parse_number(fmt::format("{}{:0<{}}", whole, fraction, decimals));
  if (!text.ends_with('%') || !is_digits(whole) || fraction.size() > decimals || !billionths ||
      *billionths > Percent::whole) {
    fail<UsageError>("expected a share from 0% to 100%, such as 99.5%, found {}", quote(text));
  }
  return {*billionths};
}

bool parse_bool(std::string_view text) {
  return parse_choice<bool>(text, {{"true", true}, {"false", false}, {"1", true}, {"0", false}});
}

GcovVersion parse_gcov_version(std::string_view text) {
  if (text == "0x3430372a" || parse_number(text) == static_cast<uint64_t>(GcovVersion::legacy))
    return GcovVersion::legacy;
  return parse_choice<GcovVersion>(text, {{"legacy", GcovVersion::legacy},
                                          {"1", GcovVersion::v1},
                                          {"2", GcovVersion::v2},
                                          {"3", GcovVersion::v3}});
}

unsigned parse_gcc_release(std::string_view text) {
  const std::optional<unsigned> major = parse_number<unsigned>(text.substr(0, text.find('.')));
  if (!major || *major < oldest_gcc_release || *major > newest_gcc_release ||
      text.find_first_not_of("0123456789.") != std::string_view::npos) {
    fail<UsageError>("expected a release from 7 to 16, found {}; for another, give --gcov-version",
                     quote(text));
  }
  return *major;
}

std::string parse_path(std::string_view text) {
  if (text.empty()) fail<UsageError>("the path is empty");
  const std::string home(text.substr(0, text.find('/')));
  if (!home.starts_with('~') || io::exists(home)) return std::string(text);
  glob_t found{};
  std::string path(text);
  if (glob(home.c_str(), GLOB_TILDE_CHECK, nullptr, &found) == 0)
    path.replace(0, home.size(), found.gl_pathv[0]);
  globfree(&found);
  return path;
}

PathPrefix parse_path_prefix(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) fail<UsageError>("expected OLD=NEW");
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

Input parse_weighted_input(std::string_view text) {
  if (text.find(',') == std::string_view::npos)
    fail<UsageError>("expected WEIGHT,PATH, found {}", quote(text));
  const uint64_t weight = parse_whole(trim(take_until(text, ",")), 1);
  return {.path = parse_path(text), .weight = weight};
}

namespace {

/// `PATH` or `W,PATH`. A path may hold commas, unless a number comes before the first.
Input parse_maybe_weighted(std::string_view text) {
  const size_t comma = text.find(',');
  const std::string_view first = trim(text.substr(0, comma));
  if (comma == std::string_view::npos ||
      first.find_first_not_of("0123456789+-") != std::string_view::npos) {
    return {.path = parse_path(text)};
  }
  Input input = parse_weighted_input(text);
  input.path = parse_path(trim(input.path));
  return input;
}

}  // namespace

std::vector<std::string> parse_events(std::string_view text) {
  std::vector<std::string> events;
  while (!text.empty()) {
    const std::string_view piece = trim(take_until(text, ","));
    if (!events.empty() && std::ranges::count(events.back(), '/') % 2 == 1) {
      events.back().append(",").append(piece);
    } else if (!piece.empty()) {
      events.emplace_back(piece);
    }
  }
  return events;
}

Sharding parse_shard(std::string_view text) {
  if (text.find('/') == std::string_view::npos)
    fail<UsageError>("expected I/N, such as 0/4, found {}", quote(text));
  const std::string_view index = take_until(text, "/");
  const uint64_t count = parse_whole(text, 1, Sharding::most);
  return {count, parse_whole(index, 0, count - 1)};
}

Share parse_share(std::string_view text) {
  const size_t equals = text.rfind('=');
  if (equals == 0 || equals == std::string_view::npos)
    fail<UsageError>("expected NAME=N, found {}", quote(text));
  const std::string_view part = text.substr(equals + 1);
  // Shares may be a ratio such as 300 to 100.
  if (const std::optional<uint32_t> whole = parse_number<uint32_t>(part);
      whole && *whole <= 10000) {
    return {std::string(text.substr(0, equals)), {*whole * (Percent::whole / 100)}};
  }
  return {std::string(text.substr(0, equals)),
          parse_percent(fmt::format("{}{}", part, part.ends_with('%') ? "" : "%"))};
}

bool is_variable_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
  });
}

std::pair<std::string, std::string> parse_variable(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || !is_variable_name(text.substr(0, equals)))
    fail<UsageError>("expected NAME=VALUE, with a NAME of letters, digits and _");
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

Input parse_source(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    fail<UsageError>("expected NAME=PATH or NAME=WEIGHT,PATH, found {}", quote(text));
  }
  Input input = parse_maybe_weighted(text.substr(equals + 1));
  input.source = text.substr(0, equals);
  return input;
}

std::vector<Input> read_input_list(const std::string& path) {
  std::vector<Input> inputs;
  for (const auto& [number, text] : io::read_list(path)) {
    try {
      inputs.push_back(parse_maybe_weighted(text));
    } catch (const UsageError& error) {
      fail("{}: line {}: {}", path, number, error.what());
    }
  }
  return inputs;
}

}  // namespace profmill::cli
