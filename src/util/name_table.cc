#include "util/name_table.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include <md5.h>
#include <tbb/parallel_sort.h>
#include <xxhash.h>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

uint64_t hash_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace

uint64_t md5_of(std::string_view bytes) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  std::array<uint8_t, MD5_DIGEST_LENGTH> digest{};
  MD5Final(digest.data(), &context);
  uint64_t low = 0;
  std::memcpy(&low, digest.data(), sizeof low);
  return low;
}

NameTable::NameTable() {
  names_.emplace_back();
}

NameId NameTable::intern(std::string_view text) {
  return find_or_add(text, false, hash_of(text));
}

NameId NameTable::intern_hash(uint64_t md5) {
  const std::string digits = std::to_string(md5);
  return find_or_add(digits, true, hash_of(digits));
}

uint64_t NameTable::md5(NameId name) const {
  return is_hash(name) ? parse_number(text(name)).value_or(0) : md5_of(text(name));
}

bool NameTable::less(NameId a, NameId b) const {
  const Name& left = names_[index_of(a)];
  const Name& right = names_[index_of(b)];
  if (left.is_hash != right.is_hash) return left.is_hash;
  if (left.is_hash && left.length != right.length) return left.length < right.length;
  return left.text() < right.text();
}

void NameTable::sort(std::vector<NameId>& names) const {
  tbb::parallel_sort(names, [&](NameId a, NameId b) { return less(a, b); });
}

NameId NameTable::find_or_add(std::string_view text, bool is_hash, uint64_t hash) {
  if (text.empty()) return NameId::empty;
  if (text.size() > longest_name) fail("the name {} is over the limit of 1 MiB", quote(text));

  Shard& shard = shards_[hash >> (64 - shard_bits)];
  const std::scoped_lock lock(shard.mutex);
  if (2 * shard.used >= shard.slots.size()) shard.grow();
  const auto short_hash = static_cast<uint32_t>(hash);
  for (size_t probe = short_hash;; ++probe) {
    Slot& slot = shard.slots[probe & (shard.slots.size() - 1)];
    if (slot.name == NameId::empty) {
      Name name{std::make_unique_for_overwrite<char[]>(text.size()),
                static_cast<uint32_t>(text.size()), is_hash};
      std::ranges::copy(text, name.data.get());
      slot = {short_hash, static_cast<NameId>(names_.push_back(std::move(name)) - names_.begin())};
      ++shard.used;
      return slot.name;
    }
    if (slot.hash != short_hash) continue;
    const Name& known = names_[index_of(slot.name)];
    if (known.is_hash == is_hash && known.text() == text) return slot.name;
  }
}

void NameTable::Shard::grow() {
  std::vector<Slot> larger(std::max<size_t>(16, 2 * slots.size()));
  const size_t mask = larger.size() - 1;
  for (const Slot& slot : slots) {
    if (slot.name == NameId::empty) continue;
    size_t probe = slot.hash;
    while (larger[probe & mask].name != NameId::empty) ++probe;
    larger[probe & mask] = slot;
  }
  slots = std::move(larger);
}

NameId NameTable::Cache::intern(std::string_view text) {
  const uint64_t hash = hash_of(text);
  Recent& recent = recent_[hash % size];
  if (std::string_view(recent.data, recent.length) != text) {
    const NameId name = table_.find_or_add(text, false, hash);
    const Name& stored = table_.names_[index_of(name)];
    recent = {stored.data.get(), stored.length, name};
  }
  return recent.name;
}

std::vector<uint32_t> positions_of(const std::vector<NameId>& listed, const NameTable& names) {
  std::vector<uint32_t> positions(names.size());
  for (uint32_t position = 0; const NameId name : listed) positions[index_of(name)] = position++;
  return positions;
}

}  // namespace profmill
