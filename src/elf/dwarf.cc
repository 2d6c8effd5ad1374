#include "elf/dwarf.h"

#include "util/fail.h"

namespace profmill::elf {
namespace {

/// libdw's walks return 0 for a step, 1 at the end, and -1 for an error.
bool has_stepped(int result) {
  if (result < 0) fail("the debug information is damaged: {}", dwarf_errmsg(-1));
  return result == 0;
}

}  // namespace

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

std::optional<Entry> Entry::first_child() const {
  Dwarf_Die child;
  return has_stepped(dwarf_child(&die_, &child)) ? std::optional(Entry(child)) : std::nullopt;
}

std::optional<Entry> Entry::next_sibling() const {
  Dwarf_Die next;
  return has_stepped(dwarf_siblingof(&die_, &next)) ? std::optional(Entry(next)) : std::nullopt;
}

DebugInfo::DebugInfo(File& file)
    : dwarf_(dwarf_begin_elf(file.prepare_dwarf(), DWARF_C_READ, nullptr), dwarf_end) {}

std::vector<Entry> DebugInfo::units() const {
  std::vector<Entry> units;
  Dwarf_CU* unit = nullptr;
  uint8_t type = 0;
  Dwarf_Die top;
  Dwarf_Die split;
  while (dwarf_ &&
         has_stepped(dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, &top, &split))) {
    if (type == DW_UT_compile) units.emplace_back(top);
    if (type == DW_UT_skeleton && split.addr != nullptr) units.emplace_back(split);
  }
  return units;
}

}  // namespace profmill::elf
