#include "elf/program.h"

#include <algorithm>

#include <boost/sort/spreadsort/integer_sort.hpp>

#include "util/fail.h"

namespace profmill::elf {
namespace {

/// Assembly often leaves out a function's type. Labels that start with `$` or `.` mark no function.
bool is_function(const Symbol& symbol) {
  return symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC ||
         (symbol.type == STT_NOTYPE && symbol.name.find_first_of("$.") != 0);
}

}  // namespace

Program::Program(File binary, std::string debug_path)
    : binary_(std::move(binary)),
      debug_path_(std::move(debug_path)),
      segments_(binary_.segments()) {
  if (binary_.is_big_endian()) fail("{}: big-endian binaries are not supported", path());
  for (const Section& section : binary_.sections()) {
    if (!section.is_code() || !section.has_contents() || (is_module() && section.name != ".text"))
      continue;
    code_.push_back({section.address, binary_.contents(section)});
    if (is_module()) segments_ = {{section.address, section.offset, section.size, true}};
  }
  if (code_.empty()) fail("{} has no code; it may be a separate debug file", path());
  std::ranges::sort(code_, {}, &Code::address);
  read_symbols();
  read_stubs();
  binary_.close();
  if (debug_file_) debug_file_->close();
}

void Program::read_symbols() {
  const File* owner = &binary_;
  std::optional<std::vector<Symbol>> symbols = binary_.symbols(SHT_SYMTAB);
  if (!symbols && !debug_path_.empty()) {
    owner = &debug_file_.emplace(debug_path_);
    symbols = owner->symbols(SHT_SYMTAB);
  }
  has_all_symbols_ = symbols.has_value();
  if (!symbols) symbols = binary_.symbols(SHT_DYNSYM);
  if (!symbols) return;

  const Section* const text = owner->find_section(".text");
  // Small keys sort several times faster than the symbols.
  std::vector<std::pair<uint64_t, const Symbol*>> order;
  order.reserve(symbols->size());
  for (const Symbol& symbol : *symbols) {
    is_flow_sensitive_ |= symbol.name == "__llvm_fs_discriminator__";
    if (symbol.name == "_text" || symbol.name == "_stext")
      kernel_marks_[symbol.name] = symbol.address;
    if (is_function(symbol) && symbol.section != SHN_ABS &&
        (!is_module() || (text != nullptr && symbol.section == text->index)))
      order.emplace_back(symbol.address, &symbol);
  }
  boost::sort::spreadsort::integer_sort(
      order.begin(), order.end(),
      [](const auto& key, unsigned shift) { return key.first >> shift; }, std::less());
  functions_.reserve(order.size());
  for (const auto& [address, symbol] : order) functions_.push_back(*symbol);
  give_sizes();
}

/// A label within a function must not split it, and one without a size ends where the next starts.
void Program::give_sizes() {
  std::vector<std::pair<Symbol*, uint64_t>> sizes;
  uint64_t covered_until = 0;
  for (Symbol& symbol : functions_) {
    if (symbol.size != 0) {
      covered_until = std::max(covered_until, symbol.address + symbol.size);
      continue;
    }
    const auto aliases = functions_at(symbol.address);
    if (symbol.address < covered_until || std::ranges::any_of(aliases, &Symbol::size)) continue;
    const Symbol* const next = std::to_address(aliases.end());
    const uint64_t end = next == std::to_address(functions_.end()) ? UINT64_MAX : next->address;
    sizes.emplace_back(&symbol, code_between(symbol.address, end).bytes.size());
  }
  for (const auto& [symbol, size] : sizes) symbol->size = size;
  std::erase_if(functions_, [](const Symbol& symbol) { return symbol.size == 0; });
}

/// The stubs come in the order of their relocations, after a header that depends on the machine.
void Program::read_stubs() {
  constexpr uint64_t stub_size = 16;
  const Section* const relocations = binary_.find_section(".rela.plt");
  const Section* const second_table = binary_.find_section(".plt.sec");
  const Section* const table =
      second_table != nullptr ? second_table : binary_.find_section(".plt");
  if (relocations == nullptr || table == nullptr || relocations->type != SHT_RELA) return;
  uint64_t address = table->address;
  if (second_table == nullptr) address += machine() == EM_X86_64 ? 16U : 32U;
  for (const Relocation& relocation : binary_.relocations(*relocations)) {
    if (address - table->address < table->size && !relocation.symbol.name.empty())
      stubs_.push_back({relocation.symbol.name, address, stub_size});
    address += stub_size;
  }
}

std::optional<uint64_t> Program::kernel_mark(std::string_view name) const {
  const auto found = kernel_marks_.find(name);
  return found == kernel_marks_.end() ? std::nullopt : std::optional(found->second);
}

std::span<const Symbol> Program::functions_at(uint64_t address) const {
  return {std::ranges::equal_range(functions_, address, {}, &Symbol::address)};
}

const Symbol* Program::function_around(uint64_t address) const {
  auto after = std::ranges::upper_bound(functions_, address, {}, &Symbol::address);
  if (after == functions_.begin()) return nullptr;
  const Symbol& first = functions_at((after - 1)->address).front();
  return address - first.address < first.size ? &first : nullptr;
}

Code Program::code_between(uint64_t begin, uint64_t end) const {
  const auto after = std::ranges::upper_bound(code_, begin, {}, &Code::address);
  if (after == code_.begin() || begin >= (after - 1)->end()) return {begin, {}};
  return {begin, (after - 1)->bytes.substr(begin - (after - 1)->address, end - begin)};
}

}  // namespace profmill::elf
