#include "names/name_table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <utility>

#include <md5.h>
#include <tbb/enumerable_thread_specific.h>
#include <xxhash.h>

#include "util/counts.h"
#include "util/fail.h"
#include "util/memory.h"
#include "util/parallel.h"
#include "util/string_sort.h"
#include "util/strings.h"

namespace profmill {
namespace {

uint64_t hash_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

/// A poor hash, from a few places in the text, that takes no branch on its length.
uint64_t sketch_of(std::string_view text) {
  uint64_t sketch = text.size();
  if (text.size() < sizeof sketch) [[unlikely]]
    return hash_of(text);
  const size_t last = text.size() - sizeof sketch;
  for (const size_t offset : {last / 4, last / 2, last - last / 4, last})
    sketch = std::rotl(sketch, 13) + word_at(&text[offset]);
  return sketch ^ sketch >> 32;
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

constexpr NameTable::Name NameTable::empty_name;

struct NameTable::ThreadStorage : tbb::enumerable_thread_specific<Storage> {};

NameTable::NameTable() : storage_(std::make_unique<ThreadStorage>()) {
  names_.push_back(&empty_name);
}

NameTable::~NameTable() = default;

NameId NameTable::intern(std::string_view text) {
  return find_or_add(text, false, hash_of(text))->id;
}

NameId NameTable::intern_hash(uint64_t md5) {
  const std::string digits = std::to_string(md5);
  return find_or_add(digits, true, hash_of(digits))->id;
}

void NameTable::intern_all(std::span<const std::string_view> texts, std::span<NameId> ids) {
  // It grows with the table, so that a small profile does not pay for clearing a large one.
  std::vector<RecentPair>& recent = storage_->local().recent;
  const size_t wanted = std::bit_ceil(std::clamp<size_t>(size(), 128, 16384));
  if (recent.size() < wanted) recent.assign(wanted, {});
  const auto bits = static_cast<unsigned>(std::countr_zero(recent.size()));

  std::array<Lookup, lookups_at_once> group;
  for (size_t start = 0; start < texts.size(); start += group.size()) {
    const std::span<Lookup> lookups(group.data(), std::min(group.size(), texts.size() - start));
    for (size_t i = start; Lookup& lookup : lookups) {
      const uint64_t sketch = sketch_of(texts[i]);
      lookup = {texts[i], &ids[i], sketch, &recent[spread(sketch, bits)]};
      __builtin_prefetch(lookup.recent);
      ++i;
    }
    find_or_add_all(find_recent(lookups));
  }
}

std::span<NameTable::Lookup> NameTable::find_recent(std::span<Lookup> lookups) {
  constexpr size_t typical_size = 192;
  for (const Lookup& lookup : lookups)
    prefetch(lookup.recent->candidate(lookup.sketch).name, typical_size);
  size_t left = 0;
  for (const Lookup& lookup : lookups) {
    const auto [sketch, name] = lookup.recent->candidate(lookup.sketch);
    if (sketch == lookup.sketch && name->text() == lookup.text) {
      *lookup.id = name->id;
    } else {
      lookups[left++] = lookup;
    }
  }
  return lookups.first(left);
}

void NameTable::find_or_add_all(std::span<const Lookup> lookups) {
  struct Probe {
    uint64_t hash;
    const Slot* slot;
    NameId likely;
  };
  std::array<Probe, lookups_at_once> storage;
  const std::span<Probe> probes(storage.data(), lookups.size());
  for (size_t i = 0; Probe& probe : probes) {
    const uint64_t hash = hash_of(lookups[i++].text);
    Slots* const table = stripes_[stripe_of(hash)].load(std::memory_order_acquire);
    probe = {hash, table == nullptr ? nullptr : &table->at(hash), NameId::empty};
    __builtin_prefetch(probe.slot);
  }
  for (Probe& probe : probes) {
    const Key key = probe.slot == nullptr ? Key() : probe.slot->load(std::memory_order_acquire);
    if (key.hash == static_cast<uint32_t>(probe.hash)) probe.likely = key.id;
    __builtin_prefetch(static_cast<const void*>(&names_[index_of(probe.likely)]));
  }
  for (size_t i = 0; const Probe& probe : probes)
    prefetch(names_[index_of(probe.likely)], sizeof(Name) + lookups[i++].text.size() + 32);
  for (size_t i = 0; const Lookup& lookup : lookups) {
    const Name* const name = find_or_add(lookup.text, false, probes[i++].hash);
    if (lookup.recent->names[0].name != name) lookup.recent->add({lookup.sketch, name});
    *lookup.id = name->id;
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

inline std::pair<const NameTable::Name*, NameTable::Slot*> NameTable::find(Slots& table,
                                                                           std::string_view text,
                                                                           bool is_hash,
                                                                           uint64_t hash) const {
  for (size_t probe = hash;; ++probe) {
    Slot& slot = table.at(probe);
    const Key key = slot.load(std::memory_order_acquire);
    if (key.id == NameId::empty) return {nullptr, &slot};
    if (key.hash != static_cast<uint32_t>(hash)) continue;
    const Name* const name = names_[index_of(key.id)];
    if (name->is_hash == is_hash && name->text() == text) return {name, &slot};
  }
}

inline const NameTable::Name* NameTable::find_or_add(std::string_view text, bool is_hash,
                                                     uint64_t hash) {
  if (Slots* const table = stripes_[stripe_of(hash)].load(std::memory_order_acquire)) {
    if (const Name* const name = find(*table, text, is_hash, hash).first) return name;
  }
  return add(text, is_hash, hash);
}

void NameTable::refuse_length(std::string_view text) {
  fail("the name {} is over the limit of 1 MiB", quote(text));
}

const NameTable::Name* NameTable::add(std::string_view text, bool is_hash, uint64_t hash) {
  if (text.empty()) return &empty_name;
  check_length(text);
  Writer& writer = writers_[stripe_of(hash)];
  const std::scoped_lock lock(writer.mutex);
  if (!writer.slots || 2 * writer.used > writer.slots->mask) grow(stripe_of(hash));
  auto [name, slot] = find(*writer.slots, text, is_hash, hash);
  if (name != nullptr) return name;
  name = store(text, is_hash);
  slot->store({static_cast<uint32_t>(hash), name->id}, std::memory_order_release);
  ++writer.used;
  return name;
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
  Storage& storage = storage_->local();
  if (storage.next_id == storage.end_id) {
    // In turn, because `size` does not count past a segment of the vector that is still being made.
    const std::scoped_lock lock(reserving_);
    const size_t count = std::min<size_t>(size() / 64 + 1, 512);
    storage.next_id = static_cast<size_t>(names_.grow_by(count, &empty_name) - names_.begin());
    storage.end_id = storage.next_id + count;
  }
  auto* const name = new (storage.allocate(sizeof(Name) + text.size()))
      Name{static_cast<NameId>(storage.next_id), static_cast<uint32_t>(text.size()), is_hash};
  std::ranges::copy(text, reinterpret_cast<char*>(name + 1));
  names_[storage.next_id++] = name;
  return name;
}

void NameTable::grow(size_t stripe) {
  std::unique_ptr<Slots>& table = writers_[stripe].slots;
  // Each output of a batch starts a table. Doubling the small ones took 2% of such a batch's time,
  // and this takes 1%.
  const size_t size = table ? table->slots.size() : 8;
  auto larger = std::make_unique<Slots>(size < 1024 ? 4 * size : 2 * size);
  for (const Slot& slot : table ? std::span(table->slots) : std::span<Slot>()) {
    const Key key = slot.load(std::memory_order_relaxed);
    if (key.id == NameId::empty) continue;
    size_t probe = key.hash;
    while (larger->at(probe).load(std::memory_order_relaxed).id != NameId::empty) ++probe;
    larger->at(probe).store(key, std::memory_order_relaxed);
  }
  larger->previous = std::move(table);
  table = std::move(larger);
  stripes_[stripe].store(table.get(), std::memory_order_release);
}

std::vector<uint32_t> positions_of(const std::vector<NameId>& listed, const NameTable& names) {
  std::vector<uint32_t> positions(names.size());
  for (uint32_t position = 0; const NameId name : listed) positions[index_of(name)] = position++;
  return positions;
}

}  // namespace profmill
