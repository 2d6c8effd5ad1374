#include "sample/model/respell.h"

#include <unordered_map>

#include "names/renamed.h"
#include "sample/model/rewrite.h"
#include "util/fail.h"

namespace profmill::sample {
namespace {

std::unordered_map<NameId, uint64_t> checksums_of(const Profile& profile) {
  std::unordered_map<NameId, uint64_t> checksums;
  for (const Function& function : profile.functions) {
    for (const Entry& entry : function.tree) {
      if (entry.kind() == EntryKind::function)
        checksums.emplace(entry.name, metadata(entry, EntryKind::checksum));
    }
  }
  return checksums;
}

}  // namespace

Renamed respell(Profile& profile, std::vector<NameId> latest) {
  if (profile.properties.hashed)
    fail<UsageError>(
        "--match-renamed cannot apply to MD5 hashes, and an input has only hashed names");
  Respellings respellings = match_renamed(used_names(profile), std::move(latest), *profile.names);
  if (profile.properties.probes) {
    const std::unordered_map<NameId, uint64_t> checksums = checksums_of(profile);
    respellings.ambiguous += std::erase_if(respellings.new_names, [&](const auto& move) {
      return checksums.contains(move.first) && checksums.contains(move.second) &&
             checksums.at(move.first) != checksums.at(move.second);
    });
  }
  rename(profile, std::cref(respellings));
  return {respellings.new_names.size(), respellings.ambiguous};
}

}  // namespace profmill::sample
