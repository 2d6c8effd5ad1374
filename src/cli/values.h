// Parsers for the values of options. Each throws UsageError that says what would be right.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "profmill/job.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {

uint64_t parse_whole(std::string_view text, uint64_t least, uint64_t most = max_count);

/// A number of bytes, perhaps with a binary unit: `4096`, `64K`, `512MiB`, `16G`.
uint64_t parse_size(std::string_view text);

/// `97%` or `99.5%`. The sign is required, since `0.9` could mean either.
Percent parse_percent(std::string_view text);

bool parse_bool(std::string_view text);

/// Expands a leading `~`, which a shell leaves alone after `=` or a comma.
std::string parse_path(std::string_view text);

/// Also takes the legacy version by its number, as profile_merger does.
GcovVersion parse_gcov_version(std::string_view text);

/// The major number of `12` or `15.2.0`.
unsigned parse_gcc_release(std::string_view text);

/// `W,PATH`.
Input parse_weighted_input(std::string_view text);

/// Splits at commas, but not at those within the slashes of `cpu/event=1,umask=2/`.
std::vector<std::string> parse_events(std::string_view text);

/// `I/N`.
Sharding parse_shard(std::string_view text);

/// `NAME=75` or `NAME=12.5%`.
Share parse_share(std::string_view text);

/// `OLD=NEW`.
PathPrefix parse_path_prefix(std::string_view text);

/// `NAME=VALUE`.
std::pair<std::string, std::string> parse_variable(std::string_view text);

/// Letters, digits and `_`, and no digit first.
bool is_variable_name(std::string_view text);

/// `NAME=[W,]PATH`.
Input parse_source(std::string_view text);

/// A file of `PATH` and `W,PATH` lines. Throws Error.
std::vector<Input> read_input_list(const std::string& path);

template <class Value>
Value parse_choice(std::string_view text,
                   std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::vector<std::string_view> names;
  for (const auto& [name, value] : choices) {
    if (boost::algorithm::iequals(name, text)) return value;
    names.push_back(name);
  }
  fail<UsageError>("expected one of {}, found {}", fmt::join(names, ", "), quote(text));
}

}  // namespace profmill::cli
