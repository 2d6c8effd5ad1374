#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "profile/label.h"
#include "profile/name_filter.h"
#include "profmill/warning.h"
#include "report/show.h"
#include "util/demangle.h"

namespace profmill::report {

/// Keeps the functions that the options ask to dump. `apply(filter)` filters a profile of its kind,
/// and returns the patterns that matched.
template <class Profile, class Apply>
void keep_dumped(Profile& profile, const ShowOptions& options, Warnings& warnings,
                 const Apply& apply) {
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
  std::ranges::move(filter.unmatched_warnings(apply(filter)), std::back_inserter(warnings));
}

}  // namespace profmill::report
