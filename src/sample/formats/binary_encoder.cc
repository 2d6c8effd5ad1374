#include "sample/formats/binary_encoder.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "util/fail.h"
#include "util/parallel.h"
#include "util/parallel_sort.h"
#include "util/strings.h"

namespace profmill::sample::binary {
namespace {

void write_location(Location location, Buffer& out) {
  out.append_uleb(location.line(), uint64_t{location.discriminator()});
}

}  // namespace

void write_summary(const Summary& summary, Buffer& out) {
  for (const uint64_t field : summary.fields()) out.append_uleb(field);
  for (const CutoffRow& row : summary.rows) {
    out.append_uleb(row.cutoff);
    out.append_uleb(row.minimum);
    out.append_uleb(row.counts);
  }
}

bool write_strings(std::span<const NameId> strings, const NameTable& names, io::Sink& sink) {
  const auto batches = split_by_cost(strings, 2048, [](NameId) { return size_t{1}; });
  std::atomic<bool> unique_suffixes = false;
  io::write_in_order(
      batches.size(),
      [&](size_t i, Buffer& out) {
        std::vector<std::string_view> texts(batches[i].size());
        std::ranges::transform(batches[i], texts.begin(),
                               [&](NameId name) { return names.text(name); });
        out.spare(std::transform_reduce(texts.begin(), texts.end(), texts.size(), std::plus(),
                                        std::mem_fn(&std::string_view::size)));
        for (const std::string_view text : fetched_ahead(std::span(texts))) {
          if (text.find('\0') != std::string_view::npos)
            fail("the name {} holds a NUL byte, which the format cannot", quote(text));
          out.append(text);
          out.append('\0');
        }
        if (has_unique_suffix(out.view())) unique_suffixes = true;
      },
      sink);
  return unique_suffixes;
}

std::vector<const Function*> pointers_to(const std::vector<Function>& functions) {
  std::vector<const Function*> pointers;
  pointers.reserve(functions.size());
  for (const Function& function : functions) pointers.push_back(&function);
  return pointers;
}

Encoder::Encoder(const Profile& profile, bool can_hold_vtables) : profile_(profile) {
  // Both have steps that only one thread can do, during which the other uses the cores.
  side_by_side([&] { summary_ = summarize(profile); },
               [&] {
                 inventory_ = inventory_of(profile);
                 name_index_ = positions_of(names(), *profile.names);
               });
  with_vtables_ = can_hold_vtables && has(EntryKind::vtable);
  if (!profile.properties.contexts) return;
  contexts_ = pointers_to(profile.functions);
  sort_in_parallel(contexts_, [&](const Function* a, const Function* b) {
    return key_less(*a, *b, *profile.names);
  });
  context_index_.resize(contexts_.size());
  for (size_t i = 0; i < contexts_.size(); ++i) {
    context_index_[static_cast<size_t>(contexts_[i] - profile.functions.data())] = i;
  }
}

std::vector<uint64_t> Encoder::write_functions(std::span<const Function* const> functions,
                                               io::Sink& sink) const {
  const auto batches = split_by_cost(
      functions, entries_per_task, [](const Function* function) { return function->tree.size(); });
  std::vector<uint64_t> offsets(functions.size());
  const auto offsets_of = [&](size_t batch) {
    return std::span(offsets).subspan(static_cast<size_t>(batches[batch].data() - functions.data()),
                                      batches[batch].size());
  };
  const auto encode = [&](size_t batch, Buffer& out) {
    std::vector<const Entry*> targets;
    for (auto offset = offsets_of(batch).begin();
         const Function* function : fetched_ahead(batches[batch])) {
      *offset++ = out.size();
      out.append_uleb(function->head);
      write_key(*function, out);
      write_body(function->root(), targets, out);
    }
  };
  const std::vector<uint64_t> starts = io::write_in_order(batches.size(), encode, sink);
  for (size_t batch = 0; batch < batches.size(); ++batch) {
    for (uint64_t& offset : offsets_of(batch)) offset += starts[batch];
  }
  return offsets;
}

void Encoder::write_key(const Function& function, Buffer& out) const {
  if (!profile_.properties.contexts) return write_name(function.name(), out);
  out.append_uleb(context_index_[static_cast<size_t>(&function - profile_.functions.data())]);
}

void Encoder::write_context(const Function& function, Buffer& out) const {
  out.append_uleb(function.callers.size() + 1);
  for (const Frame& caller : function.callers) {
    write_name(caller.name, out);
    write_short_location(caller.call, caller.name, out);
  }
  write_name(function.name(), out);
  write_location({}, out);
}

void Encoder::refuse_offset(Location location, NameId owner) const {
  fail("{} has the line offset {}, and LLVM's binary formats end at {}; use --text",
       quote(profile_.names->text(owner)), location.line(), max_line_offset);
}

void Encoder::write_short_location(Location location, NameId owner, Buffer& out) const {
  if (location.line() > max_line_offset) refuse_offset(location, owner);
  write_location(location, out);
}

void Encoder::write_body(const Entry& function, std::vector<const Entry*>& targets,
                         Buffer& out) const {
  const Entry* child = &function + 1;
  const Entry* const end = &function + function.size();
  // Counting the children ahead would cost as much as writing them.
  const auto write_all = [&](EntryKind kind, const auto& write) {
    const size_t place = out.leave_uleb();
    uint64_t count = 0;
    for (; child != end && child->kind() == kind; child += child->size(), ++count) write(*child);
    out.fill_uleb(place, count);
  };
  out.append_uleb(function.count);
  write_all(EntryKind::line, [&](const Entry& line) {
    if (line.location.line() > max_line_offset) [[unlikely]]
      refuse_offset(line.location, function.name);
    out.append_uleb(line.location.line(), uint64_t{line.location.discriminator()}, line.count,
                    uint64_t{line.descendants()});
    if (line.descendants() == 0) return;
    for (const Entry* target : targets_hottest_first(line, targets)) {
      write_name(target->name, out);
      out.append_uleb(target->count);
    }
  });
  write_all(EntryKind::function, [&](const Entry& inlinee) {
    out.append_uleb(inlinee.location.line(), uint64_t{inlinee.location.discriminator()},
                    uint64_t{name_index_[index_of(inlinee.name)]});
    write_body(inlinee, targets, out);
  });
  if (with_vtables_) write_vtables(function, Body(function).vtables, out);
}

void Encoder::write_vtables(const Entry& function, Siblings vtables, Buffer& out) const {
  std::vector<std::span<const Entry>> sites;
  for (const Entry& vtable : vtables) {
    if (sites.empty() || !same_site(sites.back().front(), vtable)) sites.emplace_back(&vtable, 1);
    sites.back() = {sites.back().data(), &vtable + 1};
  }
  out.append_uleb(sites.size());
  for (const std::span<const Entry> site : sites) {
    write_short_location(site.front().location, function.name, out);
    out.append_uleb(site.size());
    for (const Entry& vtable : site) {
      write_name(vtable.name, out);
      out.append_uleb(vtable.count);
    }
  }
}

void Encoder::write_metadata(const Entry& function, bool with_attributes, Buffer& out) const {
  if (profile_.properties.probes) out.append_uleb(metadata(function, EntryKind::checksum));
  if (with_attributes) out.append_uleb(metadata(function, EntryKind::attributes));
  if (profile_.properties.contexts) return;
  const Body body(function);
  out.append_uleb(body.inlinee_count);
  for (const Entry& inlinee : body.inlinees) {
    write_location(inlinee.location, out);
    write_name(inlinee.name, out);
    write_metadata(inlinee, with_attributes, out);
  }
}

}  // namespace profmill::sample::binary
