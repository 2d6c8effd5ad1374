#pragma once

#include <libelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"
#include "util/buffer.h"

namespace profmill::elf {

struct Section {
  size_t index = 0;
  std::string_view name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// Indexes of other sections. What they are depends on the type.
  uint32_t link = 0;
  uint32_t info = 0;

  bool is_code() const { return (flags & SHF_EXECINSTR) != 0; }
  /// In a separate debug file, the sections of the program have only their addresses and sizes.
  bool has_contents() const { return type != SHT_NOBITS; }
};

/// A part of the file that the loader maps.
struct Segment {
  uint64_t address = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  bool is_code = false;
};

struct Symbol {
  std::string_view name;
  uint64_t address = 0;
  uint64_t size = 0;
  uint8_t type = 0;
  uint8_t binding = 0;
  /// The index of its section.
  size_t section = 0;
};

struct Relocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  uint64_t addend = 0;
  Symbol symbol;
};

/// An open ELF file. The texts and bytes that it returns live as long as it does. Only one thread
/// may use it at a time.
class File {
 public:
  /// Throws Error, which names the path, if the file is missing or no ELF file.
  explicit File(std::string path);

  const std::string& path() const { return path_; }
  uint16_t machine() const { return machine_; }
  /// Such as a kernel module.
  bool is_relocatable() const { return is_relocatable_; }
  bool is_big_endian() const { return is_big_endian_; }
  /// False for a separate debug file.
  bool has_code() const;
  bool has_dwarf() const;

  /// Empty if it has none.
  std::string build_id() const;

  std::span<const Section> sections() const { return sections_; }
  /// Null if there is none of this name.
  const Section* find_section(std::string_view name) const;
  /// The section's bytes, after decompression.
  std::string_view contents(const Section& section);

  std::vector<Segment> segments() const;

  /// The defined symbols of the table of this type, `SHT_SYMTAB` or `SHT_DYNSYM`. None if the file
  /// has no such table.
  std::optional<std::vector<Symbol>> symbols(uint32_t table_type) const;

  /// Those of a section of the type `SHT_RELA`.
  std::vector<Relocation> relocations(const Section& section) const;

  /// Decompresses and relocates the DWARF sections, and returns the handle from which libdw can
  /// then read them. In a relocatable file, `.text` starts at 0, and all other code lies far above.
  Elf* prepare_dwarf();

  /// Frees the file descriptor. What has been returned so far stays valid.
  void close();

 private:
  Elf_Data& data_of(const Section& section) const;
  void decompress(std::span<const Section* const> sections);
  void relocate(const Section& target, const Section& relocations);
  /// None past the table's end.
  std::optional<Symbol> symbol_at(Elf_Data& table, size_t names, size_t index) const;
  const Section& section_at(size_t index) const;

  std::string path_;
  io::Descriptor descriptor_;
  std::vector<Buffer> decompressed_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  uint16_t machine_ = 0;
  bool is_relocatable_ = false;
  bool is_big_endian_ = false;
  bool is_dwarf_prepared_ = false;
  std::vector<Section> sections_;
};

/// A build id as people write it.
std::string hex_of(std::string_view build_id);

/// The address of a byte of the file, if it lies in one of these segments and that is code.
std::optional<uint64_t> code_address(std::span<const Segment> segments, uint64_t file_offset);

}  // namespace profmill::elf
