// What GCC's format holds beside the samples.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "names/name_table.h"
#include "profmill/job.h"

namespace profmill::sample {

/// Row i describes the first instruction, from the hottest down, that takes the sum of counts past
/// (i + 1) / 129 of the total. GCC 7 and 8 take their hot threshold from it.
struct WorkingSet {
  static constexpr size_t size = 128;

  struct Row {
    uint32_t blocks = 0;
    uint64_t minimum = 0;
  };

  std::array<Row, size> rows{};
  /// Of the line counts that it describes, to tell whether they have changed.
  uint64_t lines = 0;
  uint64_t total = 0;
};

/// A source file in a module group of LIPO, a retired mode of GCC. They can only be carried along.
struct Module {
  static constexpr std::array list_names = {"imports",      "quote_paths", "bracket_paths",
                                            "system_paths", "defines",     "includes",
                                            "arguments"};

  std::string path;
  bool exported = false;
  uint32_t language = 0;
  uint32_t memory_kib = 0;
  /// Without the braces, GCC 12 crashes when Boost.PFR counts the fields.
  std::array<std::vector<std::string>, list_names.size()> lists{};

  const std::vector<std::string>& imports() const { return lists[0]; }
};

struct GcovExtras {
  /// The newest among the inputs; none if no input was a gcov file.
  std::optional<GcovVersion> version;
  std::optional<WorkingSet> working_set;
  std::map<std::string, Module> modules;
  /// The source file of each name; empty where there were several.
  std::unordered_map<NameId, NameId> files;

  /// Joins another profile's. The working set no longer holds then, and is dropped.
  void add(const GcovExtras& other);

  /// A module that is known already gains the imports, and keeps its other fields.
  void add_module(const Module& module);

  /// Those that import or are imported, by path. The others mean nothing.
  std::vector<const Module*> linked_modules() const;

  /// A name that is given two different source files has none, since GCC would ignore the function
  /// in one of them.
  void set_file(NameId name, NameId file);
  NameId file_of(NameId name) const;
  bool has_files() const { return !files.empty(); }
  size_t names_with_several_files() const;

  /// Names that become empty are forgotten.
  void rename(const std::function<NameId(NameId)>& new_name);
};

}  // namespace profmill::sample
