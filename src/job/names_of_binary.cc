#include "job/names_of_binary.h"

#include <algorithm>

#include "elf/binaries.h"
#include "elf/source_map.h"
#include "instr/formats/pieces.h"
#include "util/fail.h"

namespace profmill {
namespace {

std::vector<NameId> instrumented_names(const std::string& path, NameTable& names,
                                       uint64_t max_size) try {
  elf::File file(path);
  std::vector<NameId> listed;
  for (const char* name : {"__llvm_prf_names", "__llvm_covnames"}) {
    if (const elf::Section* const section = file.find_section(name))
      std::ranges::copy(
          instr::read_name_blob(ByteCursor(file.contents(*section), name), names, max_size),
          std::back_inserter(listed));
  }
  return listed;
} catch (const Error& error) {
  fail("{}: {}", path, error.what());
}

}  // namespace

BinaryNames names_of_binary(const std::string& path, const Reading& reading, Warnings& warnings) {
  const elf::Binary binary(path);
  const elf::Binaries binaries({.debug_folders = reading.debug_folders});
  const elf::Program& program = binaries.program_of(binary);
  elf::SourceMap sources(program);
  std::vector<std::string_view> names = sources.all_names();
  NameTable table;
  const std::vector<NameId> instrumented = instrumented_names(path, table, reading.max_input_size);
  for (const NameId name : instrumented) names.push_back(table.text(name));

  if (names.empty() && !program.has_all_symbols())
    fail(
        "{} is stripped; give the file from before stripping, or its debug file with "
        "--debug-file-directory",
        path);
  if (instrumented.empty() && (names.empty() || !sources.missing_files().empty()))
    warnings.push_back({Warning::Kind::inlined_unseen, {}, path});
  for (const elf::Symbol& symbol : program.functions()) names.push_back(symbol.name);
  return BinaryNames(names);
}

}  // namespace profmill
