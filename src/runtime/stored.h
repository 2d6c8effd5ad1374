// Values as bytes, for files that only the build of profmill that wrote them decodes. Unlike a
// report or a profile format, this loses nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/ledger.h"
#include "runtime/kinds.h"

namespace profmill {

std::string store_ledger(const Ledger& ledger);
Ledger restore_ledger(std::string_view bytes);

/// Some of a merge's inputs, added up but not yet through any pass.
struct PartialMerge {
  /// None if there was no valid input, or if the order of adding up mattered.
  std::optional<AnyProfile> profile;
  bool order_matters = false;
  /// The last valid input, by its position among these, and its names.
  size_t latest = 0;
  std::vector<NameId> latest_names;
};

std::string store_partial_merge(const PartialMerge& merge);
PartialMerge restore_partial_merge(std::string_view bytes, const std::shared_ptr<NameTable>& names);

}  // namespace profmill
