#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "names/name_table.h"
#include "names/renamed.h"

namespace profmill {

/// Counts how many of each input's names some other input has too. It remembers one input for each
/// name, so its memory does not grow with the number of inputs.
class NameOverlap {
 public:
  struct Known {
    uint64_t names = 0;
    uint64_t to_others = 0;
  };

  /// The names of the next input, in any order and perhaps repeated.
  void add(std::span<const NameId> names);

  /// One for each input.
  const std::vector<Known>& as_spelt() const { return known_; }

  /// The same, but names also count as equal after the remapping and `stable_name`. If some are
  /// hashes, the others count by their hashes instead.
  std::vector<Known> however_spelt(NameTable& names, const Remapping& remapping) const;

 private:
  struct Holders {
    uint32_t last = 0;
    bool are_several = false;
  };

  boost::unordered_flat_map<NameId, Holders> holders_;
  std::vector<Known> known_;
};

}  // namespace profmill
