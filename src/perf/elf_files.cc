#include "perf/elf_files.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "elf/file.h"
#include "util/fail.h"

namespace profmill::perf {
namespace {

void read_first_code(const elf::File& file, Binary& binary) {
  for (const elf::Segment& segment : file.segments()) {
    if (!segment.is_code || (binary.first_offset && segment.address >= binary.first_address))
      continue;
    binary.first_address = segment.address;
    binary.first_offset = segment.offset;
  }
}

/// Among aliases, perf shows a strong, global name with few underscores in front.
std::tuple<bool, bool, size_t, size_t> merit_of(const elf::Symbol& symbol) {
  return {symbol.binding != STB_WEAK, symbol.binding == STB_GLOBAL,
          ~symbol.name.find_first_not_of('_'), symbol.name.size()};
}

/// Returns whether there is a table of this type.
bool read_functions(const elf::File& file, uint32_t table_type, SymbolTable& symbols) {
  std::optional<std::vector<elf::Symbol>> functions = file.symbols(table_type);
  if (!functions) return false;
  std::erase_if(*functions, [](const elf::Symbol& symbol) {
    return (symbol.type != STT_FUNC && symbol.type != STT_GNU_IFUNC) || symbol.size == 0;
  });
  // Of equals, the table's first is to be added last.
  std::ranges::reverse(*functions);
  std::ranges::stable_sort(*functions, [](const elf::Symbol& a, const elf::Symbol& b) {
    return a.address != b.address ? a.address < b.address : merit_of(a) < merit_of(b);
  });
  size_t name_bytes = 0;
  for (const elf::Symbol& function : *functions) name_bytes += function.name.size();
  symbols.reserve(functions->size(), name_bytes);
  for (const elf::Symbol& function : *functions)
    symbols.add(function.address, function.size, function.name);
  return true;
}

/// Distributions keep a stripped file's symbols under its build id.
bool read_debug_symbols(const std::string& root, const std::string& build_id,
                        SymbolTable& symbols) try {
  return read_functions(elf::File(elf::debug_file_path(root + "/usr/lib/debug", build_id)),
                        SHT_SYMTAB, symbols);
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
      const elf::File reader(path);
      SymbolTable& symbols = file.binary.symbols;
      file.build_id = reader.build_id();
      read_first_code(reader, file.binary);
      if (!read_functions(reader, SHT_SYMTAB, symbols) &&
          !read_debug_symbols(symfs_.value_or(""), file.build_id, symbols)) {
        read_functions(reader, SHT_DYNSYM, symbols);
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
