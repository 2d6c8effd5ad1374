#include "util/name_table.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include <md5.h>
#include <xxhash.h>

#include "util/counts.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/prefetch.h"
#include "util/string_sort.h"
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
  static constexpr Name empty;
  names_.push_back(&empty);
}

NameId NameTable::intern(std::string_view text) {
  return find_or_add(text, false, hash_of(text));
}

NameId NameTable::intern_hash(uint64_t md5) {
  const std::string digits = std::to_string(md5);
  return find_or_add(digits, true, hash_of(digits));
}

void NameTable::intern_all(std::span<const std::string_view> texts, std::span<NameId> ids) {
  constexpr size_t group = 32;
  for (size_t start = 0; start < texts.size(); start += group) {
    const size_t size = std::min(group, texts.size() - start);
    std::array<uint64_t, group> hashes{};
    std::array<const Slot*, group> slots{};
    for (size_t i = 0; i < size; ++i) {
      hashes[i] = hash_of(texts[start + i]);
      const Slots* const table = shards_[shard_of(hashes[i])].load(std::memory_order_acquire);
      if (table != nullptr) __builtin_prefetch(slots[i] = &table->slots[hashes[i] & table->mask]);
    }
    for (size_t i = 0; i < size; ++i) {
      if (slots[i] != nullptr)
        prefetch(slots[i]->name.load(std::memory_order_relaxed),
                 sizeof(Name) + texts[start + i].size() + 32);
    }
    for (size_t i = 0; i < size; ++i)
      ids[start + i] = find_or_add(texts[start + i], false, hashes[i]);
  }
}

uint64_t NameTable::md5(NameId name) const {
  return is_hash(name) ? parse_number(text(name)).value_or(0) : md5_of(text(name));
}

bool NameTable::less(NameId a, NameId b) const {
  const Name& left = *names_[index_of(a)];
  const Name& right = *names_[index_of(b)];
  if (left.is_hash != right.is_hash) return left.is_hash;
  if (left.is_hash && left.length != right.length) return left.length < right.length;
  return left.text() < right.text();
}

void NameTable::sort(std::vector<NameId>& names) const {
  std::vector<SortKey> keys(names.size());
  for_each_index(names.size(), 4096, [&](size_t i) {
    const Name& name = *names_[index_of(names[i])];
    keys[i] = {.word = name.is_hash ? name.length : max_count,
               .text = name.text(),
               .item = static_cast<uint32_t>(name.id)};
  });
  sort_by_word_then_text(keys);
  for (size_t i = 0; i < names.size(); ++i) names[i] = static_cast<NameId>(keys[i].item);
}

inline std::pair<const NameTable::Name*, NameTable::Slot*> NameTable::Slots::find(
    std::string_view text, bool is_hash, uint64_t hash) {
  for (size_t probe = hash;; ++probe) {
    Slot& slot = slots[probe & mask];
    const Name* const name = slot.name.load(std::memory_order_acquire);
    if (name == nullptr || (slot.hash == hash && name->is_hash == is_hash && name->text() == text))
      return {name, &slot};
  }
}

inline NameId NameTable::find_or_add(std::string_view text, bool is_hash, uint64_t hash) {
  if (Slots* const table = shards_[shard_of(hash)].load(std::memory_order_acquire)) {
    if (const Name* const name = table->find(text, is_hash, hash).first) return name->id;
  }
  return add(text, is_hash, hash);
}

void NameTable::refuse_length(std::string_view text) {
  fail("the name {} is over the limit of 1 MiB", quote(text));
}

NameId NameTable::add(std::string_view text, bool is_hash, uint64_t hash) {
  if (text.empty()) return NameId::empty;
  check_length(text);
  Writer& writer = writers_[shard_of(hash)];
  const std::scoped_lock lock(writer.mutex);
  if (!writer.slots || 2 * writer.used > writer.slots->mask) grow(shard_of(hash));
  auto [name, slot] = writer.slots->find(text, is_hash, hash);
  if (name != nullptr) return name->id;
  name = store(text, is_hash);
  slot->hash = hash;
  slot->name.store(name, std::memory_order_release);
  ++writer.used;
  return name->id;
}

void* NameTable::Storage::allocate(size_t size) {
  size = (size + alignof(Name) - 1) / alignof(Name) * alignof(Name);
  if (free.size() < size) {
    const size_t block_size = std::max(size, size_t{4096} << std::min<size_t>(blocks.size(), 6));
    free = {blocks.emplace_back(std::make_unique_for_overwrite<char[]>(block_size)).get(),
            block_size};
  }
  return std::exchange(free, free.subspan(size)).data();
}

const NameTable::Name* NameTable::store(std::string_view text, bool is_hash) {
  auto* const name = new (storage_.local().allocate(sizeof(Name) + text.size()))
      Name{.length = static_cast<uint32_t>(text.size()),
           .is_hash = is_hash,
           .has_nul = text.find('\0') != std::string_view::npos};
  std::ranges::copy(text, reinterpret_cast<char*>(name + 1));
  name->id = static_cast<NameId>(names_.push_back(name) - names_.begin());
  return name;
}

void NameTable::grow(size_t shard) {
  std::unique_ptr<Slots>& table = writers_[shard].slots;
  auto larger = std::make_unique<Slots>(table ? 4 * table->slots.size() : 16);
  for (const Slot& slot : table ? std::span(table->slots) : std::span<Slot>()) {
    const Name* const name = slot.name.load(std::memory_order_relaxed);
    if (name == nullptr) continue;
    size_t probe = slot.hash;
    while (larger->slots[probe & larger->mask].name.load(std::memory_order_relaxed) != nullptr)
      ++probe;
    larger->slots[probe & larger->mask].hash = slot.hash;
    larger->slots[probe & larger->mask].name.store(name, std::memory_order_relaxed);
  }
  larger->previous = std::move(table);
  table = std::move(larger);
  shards_[shard].store(table.get(), std::memory_order_release);
}

std::vector<uint32_t> positions_of(const std::vector<NameId>& listed, const NameTable& names) {
  std::vector<uint32_t> positions(names.size());
  for (uint32_t position = 0; const NameId name : listed) positions[index_of(name)] = position++;
  return positions;
}

}  // namespace profmill
