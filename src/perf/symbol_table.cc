#include "perf/symbol_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "util/counts.h"
#include "util/strings.h"

namespace profmill::perf {

void SymbolTable::sort() {
  // They mostly come as one or two sorted lists.
  const auto rest = std::ranges::is_sorted_until(symbols_, {}, &Symbol::address);
  if (!std::ranges::is_sorted(rest, symbols_.end(), {}, &Symbol::address))
    std::ranges::stable_sort(rest, symbols_.end(), {}, &Symbol::address);
  std::ranges::inplace_merge(symbols_, rest, {}, &Symbol::address);
}

const SymbolTable::Symbol* SymbolTable::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = *(after - 1);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

void add_symbol_map(std::string_view text, SymbolTable& symbols) {
  while (!text.empty()) {
    std::string_view line = trim(take_until(text, "\n"));
    const auto take_number = [&] {
      consume(line, "0x");
      return parse_number(take_until(line, " "), 16);
    };
    const std::optional<uint64_t> address = take_number();
    const std::optional<uint64_t> size = take_number();
    if (address && size) symbols.add(*address, *size, line);
  }
}

void add_kallsyms(std::string_view text, SymbolTable& symbols) {
  while (!text.empty()) {
    std::string_view line = take_until(text, "\n");
    const uint64_t address = parse_number(take_until(line, " "), 16).value_or(0);
    const std::string_view kind = take_until(line, " ");
    if (address == 0 || kind.find_first_of("TtWw") != 0) continue;
    const std::string_view name = line.substr(0, line.find_first_of(" \t"));
    const std::string_view module = trim(line.substr(name.size()));
    // Only the last symbol before an address is tried, so none needs a true size.
    symbols.add(address, max_count - address,
                module.empty() ? std::string(name) : fmt::format("{} {}", name, module));
  }
}

}  // namespace profmill::perf
