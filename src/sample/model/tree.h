// A function's samples form a tree, stored as one flat array in pre-order. Each entry knows how
// many entries lie beneath it, so a subtree can be skipped or copied in one step:
//
//   text                 kind      location  name   count  descendants
//   main:300:10          function            main   300    5
//    1: 100              line      1                100    0
//    2: 150 f:90         line      2                150    1
//                        target              f      90     0
//    3: inl:50           function  3         inl    50     1
//     1: 50              line      1                50     0
//
// Children are unique and sorted by kind, location and name, so two trees merge in one pass.
// Walks recurse, and readers bound the depth.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "names/name_table.h"
#include "util/counts.h"

namespace profmill::sample {

inline constexpr size_t max_inline_depth = 4096;
inline constexpr const char* depth_limit_message = "inlining is deeper than the limit of 4,096";

/// Line offsets are 16 bits wherever a compiler reads them.
inline constexpr uint32_t max_line_offset = 0xffff;

/// A line offset (or probe id) and a discriminator, packed so that they compare in one step.
class Location {
 public:
  Location() = default;
  Location(uint32_t line, uint32_t discriminator) : packed_(uint64_t{line} << 32 | discriminator) {}

  uint32_t line() const { return static_cast<uint32_t>(packed_ >> 32); }
  uint32_t discriminator() const { return static_cast<uint32_t>(packed_); }
  auto operator<=>(const Location&) const = default;

  static auto stored_fields(auto& location) { return std::tie(location.packed_); }

 private:
  uint64_t packed_ = 0;
};

enum class EntryKind : uint8_t {
  line,        ///< Samples at a location. Its children are targets.
  target,      ///< Calls to a name.
  function,    ///< The root, or a function inlined at a location; the count is its stored total.
  vtable,      ///< Objects of a named type, seen at a location.
  checksum,    ///< The count is the parent's non-zero checksum.
  attributes,  ///< The count is the parent's non-zero attribute bits.
};

inline bool is_named(EntryKind kind) {
  return kind >= EntryKind::target && kind <= EntryKind::vtable;
}

/// Attribute bits.
inline constexpr uint64_t should_be_inlined = 2;
inline constexpr uint64_t duplicated_in_base = 4;

inline constexpr size_t max_tree_size = size_t{1} << 29;

class Entry {
 public:
  Entry() = default;
  Entry(EntryKind of_kind, Location at, NameId named, uint64_t counted)
      : location(at), count(counted), name(named), shape_(static_cast<uint32_t>(of_kind)) {}

  Location location;
  uint64_t count = 0;
  NameId name = NameId::empty;

  EntryKind kind() const { return static_cast<EntryKind>(shape_ & kind_mask); }
  size_t descendants() const { return shape_ >> kind_bits; }

  /// The number of entries in its subtree.
  size_t size() const { return descendants() + 1; }
  void set_size(size_t entries) {
    shape_ = (shape_ & kind_mask) | static_cast<uint32_t>(entries - 1) << kind_bits;
  }

  /// Whether the two differ in nothing but their counts.
  bool is_twin_of(const Entry& other) const {
    return location == other.location && name == other.name && shape_ == other.shape_;
  }

  static auto stored_fields(auto& entry) {
    return std::tie(entry.location, entry.count, entry.name, entry.shape_);
  }

 private:
  static constexpr unsigned kind_bits = 3;
  static constexpr uint32_t kind_mask = (1U << kind_bits) - 1;

  /// Not bit-fields: GCC stores those in pieces, and the next load of the whole word stalls.
  uint32_t shape_ = 0;
};
static_assert(sizeof(Entry) == 24);

using Tree = std::vector<Entry>;

inline bool same_site(const Entry& a, const Entry& b) {
  return a.kind() == b.kind() && a.location == b.location;
}

inline bool same_key(const Entry& a, const Entry& b) {
  return same_site(a, b) && a.name == b.name;
}

/// The order of siblings.
inline bool precedes(const Entry& a, const Entry& b, const NameTable& names) {
  if (a.kind() != b.kind()) return a.kind() < b.kind();
  if (a.location != b.location) return a.location < b.location;
  return a.name != b.name && names.less(a.name, b.name);
}

/// A number that compares as `precedes` does, up to the name.
inline Uint128 site_of(const Entry& entry) {
  return Uint128{static_cast<uint8_t>(entry.kind())} << 64 |
         std::bit_cast<uint64_t>(entry.location);
}

/// A run of siblings.
class Siblings {
 public:
  class Iterator {
   public:
    using value_type = Entry;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(const Entry* entry) : entry_(entry) {}
    const Entry& operator*() const { return *entry_; }
    Iterator& operator++() {
      entry_ += entry_->size();
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, Iterator(entry_ + entry_->size())); }
    bool operator==(const Iterator&) const = default;

   private:
    const Entry* entry_ = nullptr;
  };

  Siblings(const Entry* begin, const Entry* end) : begin_(begin), end_(end) {}

  Iterator begin() const { return Iterator(begin_); }
  Iterator end() const { return Iterator(end_); }
  bool empty() const { return begin_ == end_; }
  const Entry& front() const { return *begin_; }

  /// Splits off the leading siblings of this kind, and counts them.
  Siblings take(EntryKind kind, uint64_t& count) {
    const Entry* const start = begin_;
    for (; begin_ != end_ && begin_->kind() == kind; ++count) begin_ += begin_->size();
    return {start, begin_};
  }

 private:
  const Entry* begin_;
  const Entry* end_;
};

/// `parent` must lie in its tree, and not be a copy.
inline Siblings children(const Entry& parent) {
  return {&parent + 1, &parent + parent.size()};
}

/// A function's children, split by kind.
struct Body {
  explicit Body(const Entry& function) : Body(children(function)) {}

  uint64_t line_count = 0;
  uint64_t inlinee_count = 0;
  uint64_t vtable_count = 0;
  Siblings lines;
  Siblings inlinees;
  Siblings vtables;

 private:
  explicit Body(Siblings all)
      : lines(all.take(EntryKind::line, line_count)),
        inlinees(all.take(EntryKind::function, inlinee_count)),
        vtables(all.take(EntryKind::vtable, vtable_count)) {}
};

/// A function's checksum or attributes; 0 if it has none.
inline uint64_t metadata(const Entry& function, EntryKind kind) {
  // Metadata sorts last, so a look at the end of the subtree usually answers.
  if ((&function)[function.descendants()].kind() < EntryKind::checksum) return 0;
  for (const Entry& child : children(function)) {
    if (child.kind() == kind) return child.count;
  }
  return 0;
}

/// A line's call targets by falling count, then name. The result lives in `storage`.
inline std::span<const Entry* const> targets_hottest_first(const Entry& line,
                                                           std::vector<const Entry*>& storage) {
  storage.clear();
  for (const Entry& target : children(line)) storage.push_back(&target);
  if (storage.size() > 1) {
    std::ranges::sort(storage, [](const Entry* a, const Entry* b) {
      return a->count != b->count ? a->count > b->count : a < b;
    });
  }
  return storage;
}

}  // namespace profmill::sample
