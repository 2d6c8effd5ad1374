// Functions whose names change: by a file of rules, or because some pieces of a symbol differ from
// build to build.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "names/name_table.h"

namespace profmill {

/// Equal for names that differ only in Rust hashes, C++ ABI tags, or `.llvm.N` and `.__uniq.N`.
std::string stable_name(std::string_view name);

struct Respellings {
  std::unordered_map<NameId, NameId> new_names;
  /// Names that stay, because several of the latest have their stable name.
  uint64_t ambiguous = 0;

  NameId operator()(NameId name) const {
    const auto found = new_names.find(name);
    return found == new_names.end() ? name : found->second;
  }
};

/// For each of the `used` names that is not among the `latest`, the one of those that it has
/// become.
Respellings match_renamed(const std::vector<NameId>& used, std::vector<NameId> latest,
                          const NameTable& names);

/// New names by old name. Rules do not chain, and hashes are left alone.
struct Remapping {
  std::map<std::string, std::string, std::less<>> rules;

  bool empty() const { return rules.empty(); }
  NameId apply(NameId name, NameTable& names) const;
};

/// Reads lines of `OLD NEW`. The first rule for a name wins.
Remapping read_remapping(const std::string& path);

}  // namespace profmill
