// What `show` does alike for every kind of profile.
#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "names/demangle.h"
#include "names/name_filter.h"
#include "names/name_table.h"
#include "profile/count_ranking.h"
#include "profmill/profile.h"
#include "profmill/warning.h"

namespace profmill {

std::string cutoff_table(const std::vector<CutoffRow>& cutoffs);

/// "indexed, version 12, compressed with zstd".
std::string format_text(std::string_view format, std::string_view version, Codec codec);
std::string flags_text(const std::vector<std::string_view>& flags);

/// Keeps the functions that the options ask to dump.
template <class Profile>
void keep_dumped(Profile& profile, const ShowOptions& options, Warnings& warnings) {
  if (options.functions.empty()) {
    if (!options.everything) profile.functions.clear();
    return;
  }
  Passes passes{.demangle = options.demangle};
  for (const std::string& wanted : options.functions) {
    const bool exact = std::ranges::any_of(profile.functions, [&](const auto& function) {
      const Label label = label_of(function, *profile.names);
      const std::string name = label.callers + std::string(profile.names->text(label.name));
      return (options.demangle ? demangle_context(name) : name) == wanted;
    });
    passes.keep_patterns.push_back(exact ? exact_pattern(wanted) : wanted);
  }
  const NameFilter filter(passes);
  std::ranges::move(filter.unmatched_warnings(filter_functions(profile, filter)),
                    std::back_inserter(warnings));
}

}  // namespace profmill
