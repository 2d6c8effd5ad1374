// The entries of a file's DWARF, as libdw reads them.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "elf/file.h"

namespace profmill::elf {

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// A function, a variable, a type and so on. It belongs to the `DebugInfo` that it came from.
class Entry {
 public:
  /// Gets an entry and those around it, outermost first. Returns whether to visit those within it.
  using Visit = std::function<bool(const Entry&, std::span<const Entry> parents)>;

  explicit Entry(const Dwarf_Die& die) : die_(die) {}

  int tag() const { return dwarf_tag(&die_); }
  /// With its unit, this finds the entry again; see `in_same_file`.
  uint64_t offset() const { return dwarf_dieoffset(&die_); }
  Entry in_same_file(uint64_t offset) const;
  /// Equal only for the same entry, in whichever file it lies.
  const void* identity() const { return die_.addr; }

  /// The value of an attribute; empty or none if the entry lacks it.
  bool has(unsigned attribute) const { return dwarf_hasattr(&die_, attribute) != 0; }
  std::string_view text(unsigned attribute) const;
  std::optional<uint64_t> number(unsigned attribute) const;

  /// The entry that this one completes or is a copy of, which has the attributes that they share.
  std::optional<Entry> origin() const;

  /// The entry that directly holds this one. It is searched for, which is slow.
  std::optional<Entry> parent() const;

  /// Where a variable lies, if that is one fixed address.
  std::optional<uint64_t> address() const;

  /// Where the code of a function or an inlined call lies.
  std::vector<AddressRange> ranges() const;

  /// Visits the entries within this one, in their order. Throws Error if they are damaged.
  void walk(const Visit& visit) const;

 private:
  /// libdw keeps what it has looked up in here.
  mutable Dwarf_Die die_;
};

/// What one source file was compiled to.
class Unit {
 public:
  explicit Unit(Dwarf_CU* unit) : unit_(unit) {}

  /// The entry that lies in the binary, and says where the line table is.
  Entry skeleton() const;
  /// The entry that holds all others. With split DWARF it is in a `.dwo` file, and none if that is
  /// missing.
  std::optional<Entry> top() const;

 private:
  Dwarf_CU* unit_;
};

/// Only one thread may use it, and its units and entries, at a time. Several may share a file.
class DebugInfo {
 public:
  /// The file must outlive this. If it has no DWARF, there are no units.
  explicit DebugInfo(File& file);

  std::span<const Unit> units() const { return units_; }

 private:
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_;
  std::vector<Unit> units_;
};

}  // namespace profmill::elf
