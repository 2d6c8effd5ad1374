#include "names/overlap.h"

#include <algorithm>
#include <string>

#include "util/parallel.h"

namespace profmill {

void NameOverlap::add(std::span<const NameId> names) {
  const auto input = static_cast<uint32_t>(known_.size());
  Known& known = known_.emplace_back();
  for (const NameId name : names) {
    const auto [place, is_new] = holders_.try_emplace(name, Holders{input});
    Holders& holders = place->second;
    if (is_new) ++known.names;
    if (holders.last == input) continue;
    ++known.names;
    ++known.to_others;
    if (!holders.are_several) ++known_[holders.last].to_others;
    holders = {input, true};
  }
}

std::vector<NameOverlap::Known> NameOverlap::however_spelt(NameTable& names,
                                                           const Remapping& remapping) const {
  const std::vector<std::pair<NameId, Holders>> all(holders_.begin(), holders_.end());
  const bool has_hashes =
      std::ranges::any_of(all, [&](const auto& item) { return names.is_hash(item.first); });
  std::vector<std::string> keys(all.size());
  for_each_index(all.size(), 256, [&](size_t i) {
    const NameId name = remapping.apply(all[i].first, names);
    keys[i] = has_hashes ? std::to_string(names.md5(name)) : stable_name(names.text(name));
  });

  boost::unordered_flat_map<std::string_view, Holders> by_key;
  for (size_t i = 0; i < all.size(); ++i) {
    const Holders& own = all[i].second;
    Holders& of_key = by_key.try_emplace(keys[i], own).first->second;
    of_key.are_several |= own.are_several || own.last != of_key.last;
  }
  std::vector<Known> known = known_;
  for (size_t i = 0; i < all.size(); ++i) {
    const Holders& own = all[i].second;
    if (!own.are_several && by_key.at(keys[i]).are_several) ++known[own.last].to_others;
  }
  return known;
}

}  // namespace profmill
