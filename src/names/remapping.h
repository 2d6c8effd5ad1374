#pragma once

#include <functional>
#include <map>
#include <string>

#include "names/name_table.h"

namespace profmill {

/// New names by old name. Rules do not chain, and hashes are left alone.
struct Remapping {
  std::map<std::string, std::string, std::less<>> rules;

  bool empty() const { return rules.empty(); }
  NameId apply(NameId name, NameTable& names) const;
};

/// Reads lines of `OLD NEW`. The first rule for a name wins.
Remapping read_remapping(const std::string& path);

}  // namespace profmill
