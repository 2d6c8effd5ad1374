// The entries of a file's DWARF, as libdw reads them.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "elf/file.h"

namespace profmill::elf {

/// A function, a variable, a type and so on. It belongs to the `DebugInfo` that it came from.
class Entry {
 public:
  explicit Entry(const Dwarf_Die& die) : die_(die) {}

  int tag() const { return dwarf_tag(&die_); }

  /// The value of an attribute; empty or none if the entry lacks it.
  std::string_view text(unsigned attribute) const;
  std::optional<uint64_t> number(unsigned attribute) const;

  /// Where a variable lies, if that is one fixed address.
  std::optional<uint64_t> address() const;

  /// Calls `visit` with each entry directly within this one. Throws Error if they are damaged.
  template <class Visit>
  void for_each_child(const Visit& visit) const {
    for (std::optional<Entry> child = first_child(); child; child = child->next_sibling())
      visit(*child);
  }

 private:
  std::optional<Entry> first_child() const;
  std::optional<Entry> next_sibling() const;

  /// libdw keeps what it has looked up in here.
  mutable Dwarf_Die die_;
};

/// Entries that nest deeper than this are damaged, and would overflow the stack.
inline constexpr size_t deepest_entry = 4096;

/// Only one thread may use it, and its entries, at a time.
class DebugInfo {
 public:
  /// The file must outlive this. If it has no DWARF, there are no units.
  explicit DebugInfo(File& file);

  /// The top entry of each compilation unit.
  std::vector<Entry> units() const;

 private:
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_;
};

}  // namespace profmill::elf
