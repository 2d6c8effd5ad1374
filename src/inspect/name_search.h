// The work of `profmill check --absent`.
#pragma once

#include <string>
#include <vector>

#include "job/run.h"
#include "names/redaction.h"

namespace profmill {

struct NameHit {
  /// Such as "function, call target".
  std::string where;
  std::string name;
  /// The first rule that matches.
  uint32_t rule = 0;

  auto operator<=>(const NameHit&) const = default;
};

struct SearchedFile {
  std::string path;
  std::vector<NameHit> hits;
  /// Why a name may be in the file although it was not found.
  std::vector<std::string> doubts;
};

/// Looks for the names that `unwanted` redacts in each input of a merge, and appends each valid one
/// to `files`.
Work search_names(const Redaction& unwanted, std::vector<SearchedFile>& files);

}  // namespace profmill
