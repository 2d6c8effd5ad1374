#include "names/binary_names.h"

#include <algorithm>

#include "util/digest.h"
#include "util/parallel.h"
#include "util/parallel_sort.h"

namespace profmill {
namespace {

/// The suffix `.__uniq.N` stays, since it tells static functions apart.
std::string_view without_suffixes(std::string_view name) {
  constexpr std::string_view unique = ".__uniq.";
  const size_t start = name.find(unique);
  return name.substr(0,
                     name.find('.', start == std::string_view::npos ? 1 : start + unique.size()));
}

/// A colon may also be part of an Objective-C name, which ends in a bracket.
std::string_view without_path(std::string_view name) {
  const size_t separator = name.ends_with(']') ? name.find(';') : name.find_last_of(";:");
  return name.substr(separator + 1);
}

}  // namespace

BinaryNames::BinaryNames(std::span<const std::string_view> names) : hashes_(3 * names.size()) {
  for_each_index(names.size(), 256, [&](size_t i) {
    const std::string_view plain = without_suffixes(without_path(names[i]));
    const std::string_view bare = plain.substr(0, plain.find('.', 1));
    hashes_[3 * i] = md5_of(names[i]);
    hashes_[3 * i + 1] = plain == names[i] ? hashes_[3 * i] : md5_of(plain);
    hashes_[3 * i + 2] = bare == plain ? hashes_[3 * i + 1] : md5_of(bare);
  });
  sort_in_parallel(hashes_, std::less());
  hashes_.erase(std::ranges::unique(hashes_).begin(), hashes_.end());
}

BinaryNames::BinaryNames(std::span<const NameId> listed, const NameTable& names) {
  std::vector<std::string_view> texts;
  for (const NameId name : listed) {
    if (!names.is_hash(name)) texts.push_back(names.text(name));
  }
  hashes_ = BinaryNames(texts).hashes_;
  for (const NameId name : listed) {
    if (names.is_hash(name)) hashes_.push_back(names.md5(name));
  }
  sort_in_parallel(hashes_, std::less());
}

std::string BinaryNames::digest() const {
  return digest_of_bytes(
      {reinterpret_cast<const char*>(hashes_.data()), hashes_.size() * sizeof(uint64_t)});
}

bool BinaryNames::has(NameId name, const NameTable& names) const {
  return std::ranges::binary_search(hashes_, names.md5(name)) ||
         (!names.is_hash(name) &&
          std::ranges::binary_search(hashes_,
                                     md5_of(without_suffixes(without_path(names.text(name))))));
}

}  // namespace profmill
