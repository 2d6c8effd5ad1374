#include "sample/model/profile.h"

#include <algorithm>
#include <atomic>

#include <fmt/format.h>

#include "profile/heat_order.h"
#include "sample/model/tree_merger.h"
#include "util/counts.h"
#include "util/parallel.h"

namespace profmill::sample {

std::string_view addressing(const Properties& properties) {
  if (properties.contexts)
    return properties.probes ? "contexts and pseudo-probes" : "contexts and line offsets";
  return properties.probes ? "pseudo-probes without contexts" : "line offsets without contexts";
}

Measure measure_of(const Function& function) {
  return function.account.without_unbacked(measure_of(function.tree));
}

Label label_of(const Function& function, const NameTable& names) {
  if (function.callers.empty()) return {function.name()};
  const std::string key = key_text(function, names);
  return {function.name(), key.substr(0, key.size() - names.text(function.name()).size())};
}

bool key_less(const Function& a, const Function& b, const NameTable& names) {
  const auto frame = [](const Function& function, size_t i) {
    return i < function.callers.size() ? function.callers[i] : Frame{function.name(), {}};
  };
  for (size_t i = 0; i <= std::min(a.callers.size(), b.callers.size()); ++i) {
    const Frame left = frame(a, i);
    const Frame right = frame(b, i);
    if (left.name != right.name) return names.less(left.name, right.name);
    if (left.call != right.call) return left.call < right.call;
  }
  return a.callers.size() < b.callers.size();
}

void sort_hottest_first(Profile& profile) {
  sort_by_heat(
      profile.functions, *profile.names, std::mem_fn(&Function::samples),
      [](const Function& function) {
        return function.callers.empty() ? function.name() : function.callers.front().name;
      },
      [&](const Function& a, const Function& b) { return key_less(a, b, *profile.names); });
}

std::string location_text(Location location) {
  return location.discriminator() == 0
             ? std::to_string(location.line())
             : fmt::format("{}.{}", location.line(), location.discriminator());
}

std::string key_text(const Function& function, const std::function<std::string(NameId)>& spell) {
  std::string text;
  for (const Frame& caller : function.callers) {
    text += fmt::format("{}:{} @ ", spell(caller.name), location_text(caller.call));
  }
  return text + spell(function.name());
}

std::string key_text(const Function& function, const NameTable& names) {
  return key_text(function, [&](NameId name) { return std::string(names.text(name)); });
}

void remove_attributes(Function& function) {
  if (metadata(function.root(), EntryKind::attributes) == 0) return;
  function.tree.pop_back();  // they sort last
  function.tree.front().set_size(function.tree.size());
}

uint64_t entry_estimate(const Entry& function) {
  const Body body(function);
  uint64_t estimate = 0;
  if (!body.inlinees.empty() &&
      (body.lines.empty() || body.inlinees.front().location <= body.lines.front().location)) {
    for (const Entry& inlinee : body.inlinees) {
      if (!same_site(inlinee, body.inlinees.front())) break;
      estimate = saturating_add(estimate, entry_estimate(inlinee));
    }
  } else if (!body.lines.empty()) {
    estimate = body.lines.front().count;
  }
  return estimate == 0 && function.count != 0 ? 1 : estimate;
}

bool has_entries(const Profile& profile, EntryKind kind) {
  std::atomic<bool> found = false;
  for_each_item(profile.functions, [&](const Function& function) {
    const auto is_wanted = [&](const Entry& entry) { return entry.kind() == kind; };
    if (!found && std::ranges::any_of(function.tree, is_wanted)) found = true;
  });
  return found;
}

namespace {

template <class Visit>
void for_each_name(const Function& function, const Visit& visit) {
  for (const Frame& caller : function.callers) visit(caller.name);
  for (const Entry& entry : function.tree) {
    if (is_named(entry.kind())) visit(entry.name);
  }
}

}  // namespace

std::vector<NameId> distinct_names(const Profile& profile) {
  std::vector<bool> seen(profile.names->size());
  std::vector<NameId> names;
  for (const Function& function : profile.functions) {
    for_each_name(function, [&](NameId name) {
      if (!seen[index_of(name)]) names.push_back(name);
      seen[index_of(name)] = true;
    });
  }
  return names;
}

std::vector<NameId> used_names(const Profile& profile) {
  return inventory_of(profile).names;
}

Inventory inventory_of(const Profile& profile) {
  // The last flag takes the entries without a name, which spares a branch on each entry's kind.
  const size_t no_name = profile.names->size();
  std::vector<std::atomic<bool>> used(no_name + 1);
  const auto mark = [flags = used.data()](size_t name) {
    // Reading first keeps the cache lines shared between threads.
    if (!flags[name].load(std::memory_order_relaxed))
      flags[name].store(true, std::memory_order_relaxed);
  };
  std::atomic<uint32_t> kinds = 0;
  for_each_item(profile.functions, [&](const Function& function) {
    for (const Frame& caller : function.callers) mark(index_of(caller.name));
    uint32_t own = 0;
    for (const Entry& entry : function.tree) {
      mark(index_of(entry.name) + no_name * static_cast<size_t>(!is_named(entry.kind())));
      own |= 1U << static_cast<unsigned>(entry.kind());
    }
    if ((own & ~kinds) != 0) kinds |= own;
  });
  std::vector<NameId> names;
  for (size_t i = 0; i < no_name; ++i) {
    if (used[i].load(std::memory_order_relaxed)) names.push_back(static_cast<NameId>(i));
  }
  profile.names->sort(names);
  return {std::move(names), kinds};
}

std::vector<std::span<const Function>> batches_of(std::span<const Function> functions) {
  return split_by_cost(functions, entries_per_task,
                       [](const Function& function) { return function.tree.size(); });
}

}  // namespace profmill::sample
