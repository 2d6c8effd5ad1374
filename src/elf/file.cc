#include "elf/file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <new>

#include <boost/algorithm/hex.hpp>
#include <gelf.h>

#include "io/codec.h"
#include "io/codecs/deflate.h"
#include "util/byte_cursor.h"
#include "util/counts.h"
#include "util/fail.h"
#include "util/memory.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::elf {
namespace {

/// Calls a function of libelf that returns null both for a damaged file and for a lack of memory,
/// and throws in the second case.
template <class Function, class... Arguments>
auto* allocating(Function* function, Arguments... arguments) {
  errno = 0;
  auto* const result = function(arguments...);
  if (result == nullptr && errno == ENOMEM) throw std::bad_alloc();
  return result;
}

std::string_view bytes_of(const Elf_Data& data) {
  return {static_cast<const char*>(data.d_buf), data.d_buf == nullptr ? 0 : data.d_size};
}

/// The width of a relocation that stores a plain address or offset; 0 for any other.
size_t size_of_absolute(uint16_t machine, uint32_t type) {
  const auto is = [&](uint32_t on_x86, uint32_t on_arm) {
    return (machine == EM_X86_64 && type == on_x86) || (machine == EM_AARCH64 && type == on_arm);
  };
  if (is(R_X86_64_64, R_AARCH64_ABS64)) return 8;
  return is(R_X86_64_32, R_AARCH64_ABS32) ? 4 : 0;
}

Buffer decompressed(std::string_view stored, const GElf_Chdr& header) {
  if (header.ch_type == ELFCOMPRESS_ZLIB) {
    ByteCursor in(stored);
    return io::inflate_block(in, stored.size(), header.ch_size);
  }
  Buffer frames;
  frames.append(stored);
  io::Decoded decoded = io::decode(io::InputStream(std::move(frames)));
  if (decoded.codec != Codec::zstd) fail("its compression is unknown");
  decoded.stream.limit_size(header.ch_size);
  return decoded.stream.take_all();
}

}  // namespace

/// A recording can name any path, so this must not wait on a pipe or read a device.
File::File(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  static const bool ready = elf_version(EV_CURRENT) != EV_NONE;
  struct stat status{};
  if (descriptor_.get() < 0 || fstat(descriptor_.get(), &status) != 0)
    fail("cannot open {}: {}", path_, io::system_error_text(path_));
  // The mapping is private, so that changing a section's header leaves the file as it is.
  if (ready && S_ISREG(status.st_mode))
    elf_.reset(allocating(elf_begin, descriptor_.get(), ELF_C_READ_MMAP_PRIVATE, nullptr));
  GElf_Ehdr header{};
  if (!elf_ || gelf_getehdr(elf_.get(), &header) == nullptr) fail("{} is no ELF file", path_);
  machine_ = header.e_machine;
  is_relocatable_ = header.e_type == ET_REL;
  is_big_endian_ = header.e_ident[EI_DATA] == ELFDATA2MSB;

  size_t names = 0;
  elf_getshdrstrndx(elf_.get(), &names);
  GElf_Shdr row{};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr &&
                                   gelf_getshdr(section, &row) != nullptr;) {
    const char* const name = allocating(elf_strptr, elf_.get(), names, row.sh_name);
    sections_.push_back({elf_ndxscn(section), name == nullptr ? "" : name, row.sh_type,
                         row.sh_flags, row.sh_addr, row.sh_offset, row.sh_size, row.sh_link,
                         row.sh_info});
  }
  if (header.e_shoff != 0 && sections_.empty())
    fail("{} lacks its table of sections: the file is cut short or damaged", path_);
}

Elf_Data& File::data_of(const Section& section) const {
  Elf_Data* const data = allocating(elf_getdata, elf_getscn(elf_.get(), section.index), nullptr);
  if (data == nullptr)
    fail("the section {} of {} is cut short or damaged", printable(section.name), path_);
  return *data;
}

void File::close() {
  elf_cntl(elf_.get(), ELF_C_FDDONE);
  descriptor_ = io::Descriptor();
}

bool File::has_code() const {
  return std::ranges::any_of(sections_, [](const Section& section) {
    return section.is_code() && section.has_contents();
  });
}

bool File::has_dwarf() const {
  return find_section(".debug_info") != nullptr;
}

const Section& File::section_at(size_t index) const {
  if (index == 0 || index > sections_.size())
    fail("{} has no section {}: the file is damaged", path_, index);
  return sections_[index - 1];
}

std::string File::build_id() const {
  for (const Section& section : sections_) {
    if (section.type != SHT_NOTE || section.size == 0) continue;
    Elf_Data& data = data_of(section);
    GElf_Nhdr note{};
    for (size_t offset = 0, name = 0, content = 0;
         (offset = gelf_getnote(&data, offset, &note, &name, &content)) != 0;) {
      if (note.n_type == NT_GNU_BUILD_ID && bytes_of(data).substr(name).starts_with("GNU"))
        return std::string(bytes_of(data).substr(content, note.n_descsz));
    }
  }
  return "";
}

const Section* File::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view File::contents(const Section& section) {
  if (!section.has_contents() || section.size == 0) return {};
  if ((section.flags & SHF_COMPRESSED) != 0) decompress(std::array{&section});
  return bytes_of(data_of(section));
}

/// libelf could inflate a section itself, but only one at a time, and it knows no zstd.
void File::decompress(std::span<const Section* const> sections) {
  const size_t header_size = gelf_fsize(elf_.get(), ELF_T_CHDR, 1, EV_CURRENT);
  std::vector<std::pair<std::string_view, GElf_Chdr>> stored;
  for (const Section* section : sections) {
    GElf_Chdr header{};
    if (gelf_getchdr(elf_getscn(elf_.get(), section->index), &header) == nullptr)
      fail("the section {} of {} is cut short or damaged", printable(section->name), path_);
    stored.emplace_back(bytes_of(data_of(*section)).substr(header_size), header);
  }
  const size_t first = decompressed_.size();
  decompressed_.resize(first + sections.size());
  for_each_index(sections.size(), 1, [&](size_t i) {
    try {
      decompressed_[first + i] = decompressed(stored[i].first, stored[i].second);
    } catch (const Error& error) {
      fail("the section {} of {}: {}", printable(sections[i]->name), path_, error.what());
    }
  });
  for (size_t i = 0; i < sections.size(); ++i) {
    Section& section = sections_[static_cast<size_t>(sections[i] - sections_.data())];
    Buffer& plain = decompressed_[first + i];
    Elf_Data& data = data_of(section);
    data.d_buf = const_cast<char*>(plain.view().data());
    data.d_size = plain.size();
    data.d_type = ELF_T_BYTE;
    Elf_Scn* const handle = elf_getscn(elf_.get(), section.index);
    GElf_Shdr row{};
    gelf_getshdr(handle, &row);
    row.sh_flags = section.flags &= ~uint64_t{SHF_COMPRESSED};
    row.sh_size = section.size = plain.size();
    gelf_update_shdr(handle, &row);
  }
}

void File::relocate(const Section& target, const Section& relocations) {
  const Elf_Data& data = data_of(target);
  for (const auto& [offset, type, addend, symbol] : this->relocations(relocations)) {
    const size_t size = size_of_absolute(machine_, type);
    if (size == 0 || saturating_add(offset, size) > bytes_of(data).size()) continue;
    uint64_t value = symbol.address + addend;
    if (symbol.section - 1 < sections_.size() && section_at(symbol.section).is_code() &&
        section_at(symbol.section).name != ".text")
      value += symbol.section << 40;
    std::memcpy(static_cast<char*>(data.d_buf) + offset, &value, size);
  }
}

Elf* File::prepare_dwarf() {
  if (std::exchange(is_dwarf_prepared_, true)) return elf_.get();
  std::vector<const Section*> compressed;
  for (const Section& section : sections_) {
    if (section.name.starts_with(".debug_") && (section.flags & SHF_COMPRESSED) != 0)
      compressed.push_back(&section);
  }
  decompress(compressed);
  for (const Section& section : sections_) {
    if (is_relocatable_ && section.type == SHT_RELA && section.name.starts_with(".rela.debug_"))
      relocate(section_at(section.info), section);
  }
  return elf_.get();
}

std::vector<Segment> File::segments() const {
  std::vector<Segment> segments;
  GElf_Phdr row{};
  for (int i = 0; gelf_getphdr(elf_.get(), i, &row) != nullptr; ++i) {
    if (row.p_type == PT_LOAD)
      segments.push_back({row.p_vaddr, row.p_offset, row.p_memsz, (row.p_flags & PF_X) != 0});
  }
  return segments;
}

std::optional<Symbol> File::symbol_at(Elf_Data& table, size_t names, size_t index) const {
  GElf_Sym symbol{};
  if (index > INT_MAX || gelf_getsym(&table, static_cast<int>(index), &symbol) == nullptr)
    return std::nullopt;
  const char* const name = allocating(elf_strptr, elf_.get(), names, symbol.st_name);
  const auto type = static_cast<uint8_t>(GELF_ST_TYPE(symbol.st_info));
  // On Arm, the lowest bit marks Thumb code.
  const uint64_t mark = machine_ == EM_ARM && type != STT_OBJECT ? 1 : 0;
  return Symbol{name == nullptr ? "" : name,
                symbol.st_value & ~mark,
                symbol.st_size,
                type,
                static_cast<uint8_t>(GELF_ST_BIND(symbol.st_info)),
                symbol.st_shndx};
}

std::optional<std::vector<Symbol>> File::symbols(uint32_t table_type) const {
  const auto table = std::ranges::find(sections_, table_type, &Section::type);
  if (table == sections_.end()) return std::nullopt;
  Elf_Data& data = data_of(*table);
  std::vector<Symbol> symbols;
  symbols.reserve(data.d_size / sizeof(Elf64_Sym));
  const Elf_Data& names = data_of(section_at(table->link));
  for (size_t i = 0; const std::optional<Symbol> symbol = symbol_at(data, table->link, i); ++i) {
    // Names lie in no order, so each would be a cache miss.
    if (GElf_Sym soon{}; gelf_getsym(&data, static_cast<int>(i + 16), &soon) != nullptr &&
                         names.d_buf != nullptr && soon.st_name < names.d_size)
      prefetch(static_cast<const char*>(names.d_buf) + soon.st_name, 128);
    if (symbol->section != SHN_UNDEF && !symbol->name.empty()) symbols.push_back(*symbol);
  }
  return symbols;
}

std::vector<Relocation> File::relocations(const Section& section) const {
  if (section.link == 0) return {};
  const Section& table = section_at(section.link);
  Elf_Data& symbols = data_of(table);
  Elf_Data& data = data_of(section);
  std::vector<Relocation> rows;
  GElf_Rela row{};
  for (int i = 0; gelf_getrela(&data, i, &row) != nullptr; ++i) {
    rows.push_back({row.r_offset, static_cast<uint32_t>(GELF_R_TYPE(row.r_info)),
                    static_cast<uint64_t>(row.r_addend),
                    symbol_at(symbols, table.link, GELF_R_SYM(row.r_info)).value_or(Symbol())});
  }
  return rows;
}

std::string hex_of(std::string_view build_id) {
  return boost::algorithm::hex_lower(std::string(build_id));
}

std::optional<uint64_t> code_address(std::span<const Segment> segments, uint64_t file_offset) {
  for (const Segment& segment : segments) {
    if (segment.is_code && file_offset - segment.offset < segment.size)
      return file_offset - segment.offset + segment.address;
  }
  return std::nullopt;
}

}  // namespace profmill::elf
