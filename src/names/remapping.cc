#include "names/remapping.h"

#include "io/file.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {

NameId Remapping::apply(NameId name, NameTable& names) const {
  const auto rule = rules.find(names.text(name));
  return rule == rules.end() || names.is_hash(name) ? name : names.intern(rule->second);
}

Remapping read_remapping(const std::string& path) {
  constexpr std::string_view blanks = " \t";
  Remapping remapping;
  for (const auto& [number, text] : io::read_list(path)) {
    const std::string_view line = text;
    const std::string_view old_name = line.substr(0, line.find_first_of(blanks));
    const std::string_view new_name = trim(line.substr(old_name.size()));
    if (new_name.empty() || new_name.find_first_of(blanks) != std::string_view::npos) {
      fail("{}: line {}: expected two names, OLD NEW, found {}", path, number, quote(line));
    }
    remapping.rules.emplace(old_name, new_name);
  }
  return remapping;
}

}  // namespace profmill
