// A corpus spells the same mangled names, of a hundred bytes or more, millions of times. This table
// turns each into a small number, so that merging compares and hashes only numbers.
//
//   intern("main") -> 7    intern("_Z1fv") -> 12    intern("main") -> 7    text(12) -> "_Z1fv"
//
// All threads that parse share one table, and nearly every name that they meet is in it already. So
// finding a name takes no lock and writes to no shared memory. A thread first looks among the names
// that it met lately, and then in one of 64 hash tables, the stripes. Only adding a name locks its
// stripe.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tbb/concurrent_vector.h>
#include <tbb/spin_mutex.h>

namespace profmill {

/// Ids are nearly dense, but their order depends on thread timing and must never show in a result.
enum class NameId : uint32_t { empty = 0 };

inline size_t index_of(NameId name) {
  return static_cast<size_t>(name);
}

/// The first eight bytes of the MD5 digest, little-endian.
uint64_t md5_of(std::string_view bytes);

/// A name is bytes, or just the MD5 hash of some. Thread-safe.
class NameTable {
 public:
  static constexpr size_t longest_name = size_t{1} << 20;

  /// Throws if `text` is longer than that.
  static void check_length(std::string_view text) {
    if (text.size() > longest_name) [[unlikely]]
      refuse_length(text);
  }

  NameTable();
  NameTable(const NameTable&) = delete;
  NameTable& operator=(const NameTable&) = delete;
  ~NameTable();

  NameId intern(std::string_view text);
  NameId intern_hash(uint64_t md5);

  /// Faster than one by one, because the waits for memory overlap.
  void intern_all(std::span<const std::string_view> texts, std::span<NameId> ids);

  /// The name's bytes; for a hash, its decimal digits.
  std::string_view text(NameId name) const { return names_[index_of(name)]->text(); }
  bool is_hash(NameId name) const { return names_[index_of(name)]->is_hash; }

  uint64_t md5(NameId name) const;

  /// Hashes come first, by value; then the others, bytewise.
  bool less(NameId a, NameId b) const;
  void sort(std::vector<NameId>& names) const;

  /// A size for arrays that are indexed by id. Threads reserve ids in blocks, so some ids below
  /// this are unused, and have the empty text. Visit them all only while no other thread is
  /// interning.
  size_t size() const { return names_.size(); }

 private:
  /// Its bytes follow it in memory.
  struct Name {
    NameId id = NameId::empty;
    uint32_t length = 0;
    bool is_hash = false;

    std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), length}; }
  };

  /// Half of a name's hash, and its id. It is free while that is `NameId::empty`.
  struct alignas(8) Key {
    uint32_t hash = 0;
    NameId id = NameId::empty;
  };
  using Slot = std::atomic<Key>;

  /// Open addressing. A full table is replaced, not freed, since readers may still be in it.
  struct Slots {
    explicit Slots(size_t size) : mask(size - 1), slots(size) {}

    size_t mask;
    std::vector<Slot> slots;
    std::unique_ptr<Slots> previous;

    Slot& at(size_t probe) { return slots[probe & mask]; }
  };

  /// A name that one thread met lately. Inputs repeat their own and each other's names, and this
  /// finds most of them without hashing them whole or visiting the shared slots.
  struct Recent {
    uint64_t sketch = 0;
    const Name* name = &empty_name;
  };

  /// The names whose sketches lead to one place, the later first.
  struct alignas(32) RecentPair {
    std::array<Recent, 2> names;

    const Recent& candidate(uint64_t sketch) const {
      return names[names[0].sketch == sketch ? 0 : 1];
    }
    void add(const Recent& recent) { names = {recent, names[0]}; }
  };

  /// What one thread has to itself. Its names lie together, in the order in which it met them.
  struct Storage {
    std::vector<std::unique_ptr<char[]>> blocks;
    std::span<char> free;
    /// Ids that it has reserved, since a counter that all threads raise for each name is a
    /// bottleneck.
    size_t next_id = 0;
    size_t end_id = 0;
    std::vector<RecentPair> recent;

    void* allocate(size_t size);
  };

  struct Lookup {
    std::string_view text;
    NameId* id;
    uint64_t sketch;
    RecentPair* recent;
  };

  struct alignas(64) Writer {
    tbb::spin_mutex mutex;
    size_t used = 0;
    std::unique_ptr<Slots> slots;
  };

  static const Name empty_name;
  static constexpr size_t lookups_at_once = 64;
  static constexpr unsigned stripe_bits = 6;
  static size_t stripe_of(uint64_t hash) { return hash >> (64 - stripe_bits); }

  [[noreturn]] static void refuse_length(std::string_view text);
  /// Returns those that are left.
  static std::span<Lookup> find_recent(std::span<Lookup> lookups);
  void find_or_add_all(std::span<const Lookup> lookups);
  /// The name, or else null and the free slot where it would go.
  std::pair<const Name*, Slot*> find(Slots& table, std::string_view text, bool is_hash,
                                     uint64_t hash) const;
  const Name* find_or_add(std::string_view text, bool is_hash, uint64_t hash);
  const Name* add(std::string_view text, bool is_hash, uint64_t hash);
  void grow(size_t stripe);
  const Name* store(std::string_view text, bool is_hash);

  /// Apart from the writers' locks, so that readers keep these cache lines.
  std::array<std::atomic<Slots*>, size_t{1} << stripe_bits> stripes_{};
  std::array<Writer, size_t{1} << stripe_bits> writers_;
  alignas(64) tbb::spin_mutex reserving_;
  alignas(64) tbb::concurrent_vector<const Name*> names_;
  struct ThreadStorage;
  std::unique_ptr<ThreadStorage> storage_;
};

/// By id, the position that each of the `listed` names has in that list.
std::vector<uint32_t> positions_of(const std::vector<NameId>& listed, const NameTable& names);

/// A function's name, cheap to keep for all of them.
struct Label {
  NameId name = NameId::empty;
  /// The frames before the name, as in `main:3 @ `.
  std::string callers;
};

}  // namespace profmill
