#include "sample/model/gcov_extras.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace profmill::sample {

void GcovExtras::add(const GcovExtras& other) {
  if (other.version && (!version || version == GcovVersion::legacy ||
                        (other.version != GcovVersion::legacy && other.version > version))) {
    version = other.version;
  }
  working_set.reset();
  for (const auto& [path, module] : other.modules) add_module(module);
  for (const auto& [name, file] : other.files) set_file(name, file);
}

void GcovExtras::add_module(const Module& module) {
  const auto [place, is_new] = modules.emplace(module.path, module);
  Module& known = place->second;
  known.exported |= module.exported;
  std::vector<std::string>& imports = known.lists[0];
  if (!is_new) imports.insert(imports.end(), module.imports().begin(), module.imports().end());
  std::ranges::sort(imports);
  imports.erase(std::ranges::unique(imports).begin(), imports.end());
}

std::vector<const Module*> GcovExtras::linked_modules() const {
  std::vector<const Module*> linked;
  for (const auto& [path, module] : modules) {
    if (module.exported || !module.imports().empty()) linked.push_back(&module);
  }
  return linked;
}

void GcovExtras::set_file(NameId name, NameId file) {
  const auto [place, is_new] = files.emplace(name, file);
  if (place->second != file) place->second = NameId::empty;
}

NameId GcovExtras::file_of(NameId name) const {
  const auto place = files.find(name);
  return place == files.end() ? NameId::empty : place->second;
}

size_t GcovExtras::names_with_several_files() const {
  return static_cast<size_t>(std::ranges::count(files | std::views::values, NameId::empty));
}

void GcovExtras::rename(const std::function<NameId(NameId)>& new_name) {
  for (const auto& [name, file] : std::exchange(files, {})) {
    if (const NameId renamed = new_name(name); renamed != NameId::empty) set_file(renamed, file);
  }
}

}  // namespace profmill::sample
