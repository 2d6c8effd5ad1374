#include "sample/model/names.h"

#include <utility>

#include "sample/model/rewrite.h"

namespace profmill::sample {
namespace {

/// Returns the name that is to take this one's place, or `NameId::empty` to remove it.
using Edit = std::function<NameId(NameId, NamePlace)>;

void edit_modules(GcovExtras& gcov, NameTable& names, const Edit& edit) {
  const auto edit_text = [&](std::string& text) {
    if (text.empty()) return true;
    text = names.text(edit(names.intern(text), NamePlace::module));
    return !text.empty();
  };
  for (auto& [path, module] : std::exchange(gcov.modules, {})) {
    for (std::vector<std::string>& list : module.lists) {
      for (std::string& item : std::exchange(list, {})) {
        if (edit_text(item)) list.push_back(std::move(item));
      }
    }
    if (edit_text(module.path)) gcov.add_module(module);
  }
}

/// The names that are neither in a tree nor in a context.
void edit_other_names(Profile& profile, const Edit& edit) {
  for (NameId& symbol : profile.symbols) symbol = edit(symbol, NamePlace::symbol);
  std::erase(profile.symbols, NameId::empty);
  for (const auto& [name, file] : std::exchange(profile.gcov.files, {})) {
    const NameId new_name = edit(name, NamePlace::function);
    const NameId new_file = file == NameId::empty ? file : edit(file, NamePlace::source_file);
    if (new_name != NameId::empty && (new_file != NameId::empty || file == NameId::empty))
      profile.gcov.set_file(new_name, new_file);
  }
  edit_modules(profile.gcov, *profile.names, edit);
}

NamePlace place_of(EntryKind kind) {
  if (kind == EntryKind::function) return NamePlace::inlinee;
  return kind == EntryKind::target ? NamePlace::call_target : NamePlace::vtable;
}

}  // namespace

std::vector<NameUse> list_names(Profile& profile) {
  std::vector<std::pair<NameId, NamePlace>> others;
  edit_other_names(profile, [&](NameId name, NamePlace place) {
    return others.emplace_back(name, place).first;
  });
  NameCollector collector(*profile.names);
  for (const auto& [name, place] : others) collector.add(name, place);
  for_each_item(profile.functions, [&](const Function& function) {
    collector.add(function.name(), NamePlace::function);
    for (const Frame& caller : function.callers) collector.add(caller.name, NamePlace::context);
    for (const Entry& entry : std::span(function.tree).subspan(1)) {
      if (is_named(entry.kind())) collector.add(entry.name, place_of(entry.kind()));
    }
  });
  return collector.uses();
}

void replace_all_names(Profile& profile, const std::function<NameId(NameId)>& new_name) {
  edit_other_names(profile, [&](NameId name, NamePlace) { return new_name(name); });
  substitute_names(profile, new_name);
}

void remove_names(Profile& profile, const std::function<bool(NameId)>& is_unwanted) {
  edit_other_names(
      profile, [&](NameId name, NamePlace) { return is_unwanted(name) ? NameId::empty : name; });
  parallel_erase_if(profile.functions, [&](const Function& function) {
    return is_unwanted(function.name()) ||
           std::ranges::any_of(function.callers, is_unwanted, &Frame::name);
  });
  remove_entries(profile, [&](const Entry& entry) {
    return is_named(entry.kind()) && is_unwanted(entry.name);
  });
}

}  // namespace profmill::sample
