#include "elf/dwarf.h"

#include <new>
#include <utility>

#include "util/fail.h"

namespace profmill::elf {
namespace {

/// libdw's walks return 0 for a step, 1 at the end, and -1 for an error.
bool has_stepped(int result) {
  if (result < 0) fail("the debug information is damaged: {}", dwarf_errmsg(-1));
  return result == 0;
}

/// libdw would otherwise end the process.
[[gnu::noreturn]] void throw_out_of_memory() {
  throw std::bad_alloc();
}

/// Moves `die` past its own entries to its next sibling, or else to the next sibling of a parent.
/// Returns how many levels up that is; none at the end of the unit.
///
/// To step from a parent to its sibling, libdw would read all that it holds a second time. But it
/// tells where a list of children ends, and the next entry starts there.
std::optional<size_t> step_on(Dwarf_Die& die) {
  Dwarf_Die next;
  if (has_stepped(dwarf_siblingof(&die, &next))) {
    die = next;
    return 0;
  }
  Dwarf* const file = dwarf_cu_getdwarf(die.cu);
  auto* end = static_cast<unsigned char*>(next.addr);
  for (size_t levels = 1; end != nullptr; ++levels) {
    if (dwarf_die_addr_die(file, ++end, &next) == nullptr || next.cu != die.cu) break;
    if (*end == 0) continue;
    die = next;
    return levels;
  }
  return std::nullopt;
}

}  // namespace

Entry Entry::in_same_file(uint64_t offset) const {
  Dwarf_Die found;
  has_stepped(dwarf_offdie(dwarf_cu_getdwarf(die_.cu), offset, &found) == nullptr ? -1 : 0);
  return Entry(found);
}

std::string_view Entry::text(unsigned attribute) const {
  Dwarf_Attribute found;
  const char* const value = dwarf_formstring(dwarf_attr(&die_, attribute, &found));
  return value == nullptr ? "" : value;
}

std::optional<uint64_t> Entry::number(unsigned attribute) const {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&die_, attribute, &found), &value) != 0) return std::nullopt;
  return value;
}

std::optional<uint64_t> Entry::address() const {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_attr(&die_, DW_AT_location, &location) == nullptr ||
      dwarf_getlocation(&location, &operations, &count) != 0 || count != 1)
    return std::nullopt;
  if (operations->atom == DW_OP_addr) return operations->number;
  Dwarf_Attribute listed;
  Dwarf_Addr address = 0;
  if ((operations->atom != DW_OP_addrx && operations->atom != DW_OP_GNU_addr_index) ||
      dwarf_getlocation_attr(&location, operations, &listed) != 0 ||
      dwarf_formaddr(&listed, &address) != 0)
    return std::nullopt;
  return address;
}

std::optional<Entry> Entry::origin() const {
  Dwarf_Attribute link;
  Dwarf_Die found;
  for (const unsigned attribute : {DW_AT_abstract_origin, DW_AT_specification}) {
    if (has(attribute) && dwarf_formref_die(dwarf_attr(&die_, attribute, &link), &found) != nullptr)
      return Entry(found);
  }
  return std::nullopt;
}

/// Entries lie in the order of a walk, so on each level the last one before this leads to it.
std::optional<Entry> Entry::parent() const {
  Dwarf_Die holder;
  if (dwarf_diecu(&die_, &holder, nullptr, nullptr) == nullptr) return std::nullopt;
  for (Dwarf_Die child; has_stepped(dwarf_child(&holder, &child)); holder = child) {
    for (Dwarf_Die next; has_stepped(dwarf_siblingof(&child, &next)) && next.addr <= die_.addr;)
      child = next;
    if (child.addr == die_.addr) return Entry(holder);
  }
  return std::nullopt;
}

std::vector<AddressRange> Entry::ranges() const {
  std::vector<AddressRange> all;
  Dwarf_Addr base = 0;
  AddressRange range;
  for (ptrdiff_t next = 0;
       (next = dwarf_ranges(&die_, next, &base, &range.begin, &range.end)) > 0;) {
    if (range.begin < range.end) all.push_back(range);
  }
  return all;
}

void Entry::walk(const Visit& visit) const {
  std::vector<Entry> parents = {*this};
  Entry entry(die_);
  if (!has_stepped(dwarf_child(&die_, &entry.die_))) return;
  while (true) {
    if (Dwarf_Die child; visit(entry, parents) && has_stepped(dwarf_child(&entry.die_, &child))) {
      parents.push_back(std::exchange(entry, Entry(child)));
      continue;
    }
    const std::optional<size_t> levels = step_on(entry.die_);
    if (!levels || *levels >= parents.size()) return;
    parents.erase(parents.end() - static_cast<ptrdiff_t>(*levels), parents.end());
  }
}

Entry Unit::skeleton() const {
  Dwarf_Die die;
  has_stepped(dwarf_cu_info(unit_, nullptr, nullptr, &die, nullptr, nullptr, nullptr, nullptr));
  return Entry(die);
}

std::optional<Entry> Unit::top() const {
  uint8_t type = 0;
  Dwarf_Die own;
  Dwarf_Die split;
  has_stepped(dwarf_cu_info(unit_, nullptr, &type, &own, &split, nullptr, nullptr, nullptr));
  if (type != DW_UT_skeleton) return Entry(own);
  return split.addr == nullptr ? std::nullopt : std::optional(Entry(split));
}

DebugInfo::DebugInfo(File& file)
    : dwarf_(dwarf_begin_elf(file.prepare_dwarf(), DWARF_C_READ, nullptr), dwarf_end) {
  if (!dwarf_) return;
  dwarf_new_oom_handler(dwarf_.get(), throw_out_of_memory);
  uint8_t type = 0;
  for (Dwarf_CU* unit = nullptr;
       has_stepped(dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, nullptr, nullptr));) {
    if (type == DW_UT_compile || type == DW_UT_skeleton) units_.emplace_back(unit);
  }
}

}  // namespace profmill::elf
