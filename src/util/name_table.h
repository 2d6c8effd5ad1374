#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <tbb/concurrent_vector.h>
#include <tbb/spin_mutex.h>

namespace profmill {

/// Ids are dense, but their order depends on thread timing and must never show in a result.
enum class NameId : uint32_t { empty = 0 };

inline size_t index_of(NameId name) {
  return static_cast<size_t>(name);
}

/// The first eight bytes of the MD5 digest, little-endian.
uint64_t md5_of(std::string_view bytes);

/// Stores each distinct name once. A name is bytes, or just the MD5 hash of some. Thread-safe.
class NameTable {
 public:
  static constexpr size_t longest_name = size_t{1} << 20;

  NameTable();

  NameId intern(std::string_view text);
  NameId intern_hash(uint64_t md5);

  /// The name's bytes; for a hash, its decimal digits.
  std::string_view text(NameId name) const { return names_[index_of(name)].text(); }
  bool is_hash(NameId name) const { return names_[index_of(name)].is_hash; }
  uint64_t md5(NameId name) const;

  /// Hashes come first, by value; then the others, bytewise.
  bool less(NameId a, NameId b) const;
  void sort(std::vector<NameId>& names) const;

  /// Above every id that has been returned. While others intern, not all ids below it are ready.
  size_t size() const { return names_.size(); }

  /// One thread's way to intern text that repeats its names: a repeat takes no lock.
  class Cache {
   public:
    explicit Cache(NameTable& table) : table_(table), recent_(size) {}
    NameId intern(std::string_view text);

   private:
    static constexpr size_t size = 4096;
    struct Recent {
      const char* data = "";
      uint32_t length = 0;
      NameId name = NameId::empty;
    };
    NameTable& table_;
    std::vector<Recent> recent_;
  };

 private:
  struct Name {
    std::unique_ptr<char[]> data;
    uint32_t length = 0;
    bool is_hash = false;
    std::string_view text() const { return {data.get(), length}; }
  };

  struct Slot {
    uint32_t hash = 0;
    NameId name = NameId::empty;
  };

  /// An open-addressing table on a cache line of its own.
  struct alignas(64) Shard {
    tbb::spin_mutex mutex;
    std::vector<Slot> slots;
    size_t used = 0;
    void grow();
  };

  NameId find_or_add(std::string_view text, bool is_hash, uint64_t hash);

  static constexpr unsigned shard_bits = 7;
  std::array<Shard, size_t{1} << shard_bits> shards_;
  tbb::concurrent_vector<Name> names_;
};

/// By id, the position that each of the `listed` names has in that list.
std::vector<uint32_t> positions_of(const std::vector<NameId>& listed, const NameTable& names);

}  // namespace profmill
