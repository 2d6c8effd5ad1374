#include "perf/elf_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <tuple>
#include <vector>

#include <boost/algorithm/hex.hpp>
#include <gelf.h>

#include "io/file.h"
#include "util/fail.h"

namespace profmill::perf {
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

class ElfReader {
 public:
  /// A recording can name any path, so this must not wait on a pipe or read a device.
  explicit ElfReader(const std::string& path)
      : file_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    static const bool ready = elf_version(EV_CURRENT) != EV_NONE;
    struct stat status{};
    if (file_.get() < 0 || fstat(file_.get(), &status) != 0)
      fail("cannot open {}: {}", path, io::system_error_text(path));
    if (ready && S_ISREG(status.st_mode))
      elf_.reset(allocating(elf_begin, file_.get(), ELF_C_READ, nullptr));
    if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr) fail("{} is no ELF file", path);
  }

  std::string build_id() const {
    for (Elf_Scn* section : sections_of(SHT_NOTE)) {
      Elf_Data* const data = allocating(elf_getdata, section, nullptr);
      GElf_Nhdr note{};
      for (size_t offset = 0, name = 0, content = 0;
           data != nullptr && (offset = gelf_getnote(data, offset, &note, &name, &content)) != 0;) {
        const std::string_view bytes(static_cast<const char*>(data->d_buf), data->d_size);
        if (note.n_type == NT_GNU_BUILD_ID && bytes.substr(name).starts_with("GNU"))
          return std::string(bytes.substr(content, note.n_descsz));
      }
    }
    return "";
  }

  void read_first_code(Binary& binary) const {
    GElf_Phdr segment{};
    for (int i = 0; gelf_getphdr(elf_.get(), i, &segment) != nullptr; ++i) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      if (binary.first_offset && segment.p_vaddr >= binary.first_address) continue;
      binary.first_address = segment.p_vaddr;
      binary.first_offset = segment.p_offset;
    }
  }

  /// Returns whether there is a table of this type.
  bool read_functions(GElf_Word table_type, SymbolTable& symbols) const {
    const std::vector<Elf_Scn*> tables = sections_of(table_type);
    GElf_Shdr table{};
    if (tables.empty() || gelf_getshdr(tables.front(), &table) == nullptr) return false;
    Elf_Data* const data = allocating(elf_getdata, tables.front(), nullptr);
    std::vector<Function> functions;
    if (data != nullptr) functions.reserve(data->d_size / sizeof(Elf64_Sym));
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const auto type = GELF_ST_TYPE(symbol.st_info);
      if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
          symbol.st_size == 0)
        continue;
      const char* const name = allocating(elf_strptr, elf_.get(), table.sh_link, symbol.st_name);
      // On Arm, the lowest bit marks Thumb code.
      const uint64_t address =
          header_.e_machine == EM_ARM ? symbol.st_value & ~uint64_t{1} : symbol.st_value;
      if (name != nullptr)
        functions.push_back({address, symbol.st_size, GELF_ST_BIND(symbol.st_info), name, i});
    }
    std::ranges::sort(functions, [](const Function& a, const Function& b) {
      return a.address != b.address ? a.address < b.address : a.merit() < b.merit();
    });
    size_t name_bytes = 0;
    for (const Function& function : functions) name_bytes += function.name.size();
    symbols.reserve(functions.size(), name_bytes);
    for (const Function& function : functions)
      symbols.add(function.address, function.size, function.name);
    return true;
  }

 private:
  struct Function {
    uint64_t address;
    uint64_t size;
    int binding;
    std::string_view name;
    int index;

    /// Among aliases, perf shows a strong, global name with few underscores in front.
    std::tuple<bool, bool, size_t, size_t, int> merit() const {
      return {binding != STB_WEAK, binding == STB_GLOBAL, ~name.find_first_not_of('_'), name.size(),
              -index};
    }
  };

  std::vector<Elf_Scn*> sections_of(GElf_Word type) const {
    std::vector<Elf_Scn*> sections;
    GElf_Shdr header{};
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      if (gelf_getshdr(section, &header) != nullptr && header.sh_type == type)
        sections.push_back(section);
    }
    return sections;
  }

  io::Descriptor file_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
};

/// Distributions keep a stripped file's symbols under its build id.
bool read_debug_symbols(const std::string& root, const std::string& build_id,
                        SymbolTable& symbols) try {
  const std::string hex = boost::algorithm::hex_lower(build_id);
  return hex.size() > 2 && ElfReader(fmt::format("{}/usr/lib/debug/.build-id/{}/{}.debug", root,
                                                 hex.substr(0, 2), hex.substr(2)))
                               .read_functions(SHT_SYMTAB, symbols);
} catch (const Error&) {
  return false;
}

/// Recordings pad ids with zeros, and cut them at 20 bytes.
bool same_build(std::string_view recorded, std::string_view actual) {
  const auto normal = [](std::string_view id) {
    id = id.substr(0, 20);
    return id.substr(0, id.find_last_not_of('\0') + 1);
  };
  return normal(recorded).empty() || normal(recorded) == normal(actual);
}

}  // namespace

const ElfFiles::File& ElfFiles::file_at(const std::string& path) {
  std::unique_lock lock(mutex_);
  File& file = files_[path];
  lock.unlock();
  std::call_once(file.read, [&] {
    try {
      const ElfReader reader(path);
      SymbolTable& symbols = file.binary.symbols;
      file.build_id = reader.build_id();
      reader.read_first_code(file.binary);
      if (!reader.read_functions(SHT_SYMTAB, symbols) &&
          !read_debug_symbols(symfs_.value_or(""), file.build_id, symbols)) {
        reader.read_functions(SHT_DYNSYM, symbols);
      }
    } catch (const Error& error) {
      file.problem = error.what();
    }
  });
  return file;
}

ElfFiles::Found ElfFiles::find(const std::string& path, std::string_view build_id) {
  std::vector<std::string> places = {symfs_.value_or("") + path};
  if (symfs_) places.push_back(*symfs_ / std::filesystem::path(path).filename());
  Found found;
  for (const std::string& place : places) {
    const File& file = file_at(place);
    if (file.problem.empty() && same_build(build_id, file.build_id)) return {&file.binary};
    if (file.problem.empty())
      found.problem = fmt::format("{} has another build id than the one recorded", place);
    if (found.problem.empty()) found.problem = file.problem;
  }
  return found;
}

}  // namespace profmill::perf
