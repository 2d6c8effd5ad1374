#include "elf/probes.h"

#include "names/name_table.h"
#include "util/byte_cursor.h"

namespace profmill::elf {
namespace {

constexpr const char* what = "the pseudo-probes";

class ProbeReader {
 public:
  ProbeReader(std::string_view section, const SymbolAddresses& symbols, Probes& probes)
      : in_(section, ".pseudo_probe"), symbols_(symbols), probes_(probes) {}

  void read() {
    // The scopes that are open, each with the number of inlined calls that are still to come.
    std::vector<std::pair<uint32_t, uint64_t>> open;
    while (!in_.at_end() || !open.empty()) {
      const auto index = static_cast<uint32_t>(probes_.scopes.size());
      Probes::Scope scope{.caller = index};
      if (!open.empty()) {
        scope.caller = open.back().first;
        scope.call = in_.uleb32(what);
        --open.back().second;
      }
      scope.name_hash = in_.u64(what);
      if (open.empty() && !has_absolute_addresses_) address_ = address_of(scope.name_hash);
      probes_.scopes.push_back(scope);
      const uint64_t probe_count = in_.uleb(what);
      open.emplace_back(index, in_.uleb(what));
      for (uint64_t i = 0; i < probe_count; ++i) read_probe(index);
      while (!open.empty() && open.back().second == 0) open.pop_back();
    }
  }

 private:
  /// A function that the linker has dropped starts at 0, where no code is.
  uint64_t address_of(uint64_t name_hash) const {
    const auto found = symbols_.find(name_hash);
    return found == symbols_.end() ? 0 : found->second;
  }

  void read_probe(uint32_t scope) {
    constexpr uint8_t type_bits = 0x0f;
    constexpr uint8_t starts_part = 0x20;
    constexpr uint8_t has_discriminator = 0x40;
    constexpr uint8_t is_step = 0x80;
    const uint32_t number = in_.uleb32(what);
    const uint8_t flags = in_.u8(what);
    if ((flags & is_step) != 0) {
      address_ += in_.sleb(what);
    } else if ((flags & starts_part) != 0) {
      address_ = address_of(in_.u64(what));
    } else {
      address_ = in_.u64(what);
      has_absolute_addresses_ = true;
    }
    const uint32_t discriminator = (flags & has_discriminator) != 0 ? in_.uleb32(what) : 0;
    if ((flags & starts_part) == 0)
      probes_.all.push_back({address_, scope, number, discriminator, (flags & type_bits) != 0});
  }

  ByteCursor in_;
  const SymbolAddresses& symbols_;
  Probes& probes_;
  uint64_t address_ = 0;
  /// As older compilers wrote them. Steps then go on from one function to the next.
  bool has_absolute_addresses_ = false;
};

}  // namespace

Probes parse_probes(std::string_view descriptions, std::string_view probes,
                    const SymbolAddresses& symbols) {
  Probes parsed;
  for (ByteCursor in(descriptions, ".pseudo_probe_desc"); !in.at_end();) {
    const uint64_t name_hash = in.u64(what);
    const uint64_t checksum = in.u64(what);
    parsed.descriptions.try_emplace(name_hash,
                                    Probes::Description{std::string(in.string(what)), checksum});
  }
  ProbeReader(probes, symbols, parsed).read();
  return parsed;
}

std::optional<Probes> read_probes(const Program& program) {
  for (const std::string& path : {program.path(), program.dwarf_path()}) {
    File file(path);
    const Section* const descriptions = file.find_section(".pseudo_probe_desc");
    const Section* const probes = file.find_section(".pseudo_probe");
    if (descriptions == nullptr || probes == nullptr || !probes->has_contents()) continue;
    SymbolAddresses symbols;
    for (const Symbol& symbol : program.functions()) symbols[md5_of(symbol.name)] = symbol.address;
    try {
      return parse_probes(file.contents(*descriptions), file.contents(*probes), symbols);
    } catch (const Error& error) {
      fail("{}: {}", path, error.what());
    }
  }
  return std::nullopt;
}

}  // namespace profmill::elf
