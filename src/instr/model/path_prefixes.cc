#include "instr/model/path_prefixes.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "util/strings.h"

namespace profmill::instr {
namespace {

/// Only whole parts of a path count, so `/ci/1` is no prefix of `/ci/17/a.c`.
NameId with_new_path(NameId name, std::span<const PathPrefix> prefixes, NameTable& names) {
  for (const auto& [old_prefix, new_prefix] : std::views::reverse(prefixes)) {
    std::string_view rest = names.text(name);
    if (consume(rest, old_prefix) && rest.find_first_of(";:") != std::string_view::npos &&
        (old_prefix.ends_with('/') || old_prefix.ends_with('\\') ||
         rest.find_first_of("/\\;:") == 0))
      return names.intern(new_prefix + std::string(rest));
  }
  return name;
}

}  // namespace

void map_path_prefixes(ParsedInput& input, std::span<const PathPrefix> prefixes, NameTable& names) {
  if (prefixes.empty()) return;
  const bool has_hashes =
      !input.traces.empty() || std::ranges::any_of(input.lists, [](const RecordList& records) {
        return !records.values.empty();
      });
  std::unordered_map<uint64_t, uint64_t> new_hashes;
  const auto mapped = [&](NameId old_name) {
    const NameId name = with_new_path(old_name, prefixes, names);
    if (name != old_name && has_hashes) new_hashes[names.md5(old_name)] = names.md5(name);
    return name;
  };
  for (RecordList& records : input.lists) {
    for (size_t i = 0; i < records.size(); ++i) records.rename(i, mapped(records.name(i)));
  }
  for (NameId& name : input.spelt_names) name = mapped(name);
  std::set<NameId>& vtables = input.properties.vtable_names;
  for (const NameId name : std::exchange(vtables, {})) vtables.insert(mapped(name));

  // A memory size is far too small to be taken for one of these hashes.
  const auto new_hash = [&](uint64_t hash) {
    const auto found = new_hashes.find(hash);
    return found == new_hashes.end() ? hash : found->second;
  };
  for (RecordList& records : input.lists) {
    for (ValueCount& target : records.values) target.value = new_hash(target.value);
  }
  for (Trace& trace : input.traces) {
    for (NameId& name : trace.functions) {
      name = names.is_hash(name) ? names.intern_hash(new_hash(names.md5(name)))
                                 : with_new_path(name, prefixes, names);
    }
  }
}

}  // namespace profmill::instr
