#include "perf/elf_files.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "elf/debug_files.h"
#include "elf/program.h"
#include "util/fail.h"

namespace profmill::perf {
namespace {

/// Among aliases, perf shows a strong, global name with few underscores in front.
std::tuple<bool, bool, size_t, size_t> merit_of(const elf::Symbol& symbol) {
  return {symbol.binding != STB_WEAK, symbol.binding == STB_GLOBAL,
          ~symbol.name.find_first_not_of('_'), symbol.name.size()};
}

Binary binary_of(const elf::Program& program) {
  Binary binary{.segments = {program.segments().begin(), program.segments().end()}};
  size_t name_bytes = 0;
  for (const elf::Symbol& function : program.functions()) name_bytes += function.name.size();
  binary.symbols.reserve(program.functions().size(), name_bytes);
  for (const elf::Symbol& stub : program.stubs())
    binary.symbols.add(stub.address, stub.size, fmt::format("{}@plt", stub.name));
  for (std::span rest = program.functions(); !rest.empty();) {
    const auto others = std::ranges::find_if(
        rest, [&](const elf::Symbol& symbol) { return symbol.address != rest.front().address; });
    const elf::Symbol& best = *std::ranges::max_element(rest.begin(), others, {}, merit_of);
    binary.symbols.add(best.address, best.size, best.name);
    rest = {others, rest.end()};
  }
  binary.symbols.sort();
  return binary;
}

bool same_build(std::string_view recorded, std::string_view actual) {
  return comparable_id(recorded).empty() || comparable_id(recorded) == comparable_id(actual);
}

/// Empty if it is missing, or no plain file.
Buffer contents_of(const std::string& path) try {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) ? io::read_file(path) : Buffer();
} catch (const Error&) {
  return {};
}

constexpr std::array kernel_marks = {"_text", "_stext"};

}  // namespace

std::string_view comparable_id(std::string_view build_id) {
  build_id = build_id.substr(0, 20);
  return build_id.substr(0, build_id.find_last_not_of('\0') + 1);
}

const ElfFiles::File& ElfFiles::file_at(const std::string& path) {
  std::unique_lock lock(mutex_);
  File& file = files_[path];
  lock.unlock();
  std::call_once(file.read, [&] {
    try {
      elf::File opened(path);
      file.build_id = opened.build_id();
      const std::array folders = {symfs_.value_or("") + std::string(elf::system_debug_folder)};
      std::string debug_path =
          opened.find_section(".symtab") != nullptr ? "" : elf::find_debug_file(opened, folders);
      file.binary = binary_of(elf::Program(std::move(opened), std::move(debug_path)));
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
    // What is wrong with a file that is there says more than that another is missing.
    if (found.problem.empty() || !file.build_id.empty()) found.problem = file.problem;
    if (file.problem.empty())
      found.problem = fmt::format("{} has another build id than the one recorded", place);
  }
  return found;
}

std::optional<ElfFiles::Kernel> ElfFiles::read_kernel(const std::string& build_id) const try {
  Kernel kernel;
  if (const std::string path = symfs_.value_or("") + "/vmlinux"; symfs_ && io::exists(path)) {
    elf::File file(path);
    if (!same_build(build_id, file.build_id())) return std::nullopt;
    const elf::Program program(std::move(file), "");
    kernel.binary = binary_of(program);
    for (const char* name : kernel_marks) {
      if (const std::optional<uint64_t> mark = program.kernel_mark(name))
        kernel.marks[name] = *mark;
    }
    return kernel;
  }
  if (comparable_id(build_id).empty() ||
      contents_of("/sys/kernel/notes").view().find(comparable_id(build_id)) == std::string::npos)
    return std::nullopt;
  SymbolTable& symbols = kernel.binary.symbols;
  add_kallsyms(contents_of("/proc/kallsyms").view(), symbols);
  symbols.sort();
  for (const SymbolTable::Symbol& symbol : symbols.all()) {
    if (std::ranges::count(kernel_marks, symbols.name_of(symbol)) > 0)
      kernel.marks.emplace(symbols.name_of(symbol), symbol.address);
  }
  return kernel;
} catch (const Error&) {
  return std::nullopt;
}

const ElfFiles::Kernel* ElfFiles::find_kernel(const std::string& build_id) {
  const std::scoped_lock lock(mutex_);
  if (!kernels_.contains(build_id)) kernels_[build_id] = read_kernel(build_id);
  const std::optional<Kernel>& kernel = kernels_[build_id];
  return kernel ? &*kernel : nullptr;
}

const Binary* ElfFiles::find_symbol_map(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = symbol_maps_.try_emplace(path);
  std::optional<Binary>& map = known->second;
  if (const Buffer text = is_new ? contents_of(symfs_.value_or("") + path) : Buffer();
      text.size() > 0) {
    add_symbol_map(text.view(), map.emplace().symbols);
    map->symbols.sort();
  }
  return map ? &*map : nullptr;
}

}  // namespace profmill::perf
