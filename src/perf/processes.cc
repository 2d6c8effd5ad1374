#include "perf/processes.h"

#include <iterator>

#include "util/counts.h"

namespace profmill::perf {

/// Threads share the space of their process's main thread. A known tid with another pid is reused.
Processes::Space& Processes::space_of(Thread thread) {
  if (const auto known = threads_.find(thread.tid);
      known != threads_.end() && known->second.pid == thread.pid)
    return *known->second.space;
  if (thread.tid != thread.pid) space_of({thread.pid, thread.pid});
  std::shared_ptr<Space> space =
      thread.tid == thread.pid ? std::make_shared<Space>() : threads_.at(thread.pid).space;
  return *(threads_[thread.tid] = {thread.pid, std::move(space)}).space;
}

void Processes::insert(Space& space, uint64_t start, Range range) {
  ++changes_;
  auto next = space.upper_bound(start);
  if (next != space.begin() && std::prev(next)->second.end > start) --next;
  while (next != space.end() && next->first < range.end) {
    const auto [old_start, old] = *next;
    next = space.erase(next);
    if (old_start < start) space[old_start] = {start, old.mapping};
    if (old.end > range.end) {
      Mapping back = *old.mapping;
      back.file_offset += range.end - back.start;
      back.start = range.end;
      space[range.end] = {old.end, keep(std::move(back))};
    }
  }
  space[start] = range;
}

void Processes::map(Thread thread, const Mapping& mapping, uint64_t size) {
  const uint64_t end = saturating_add(mapping.start, size);
  if (end > mapping.start)
    insert(mapping.in_kernel ? kernel_ : space_of(thread), mapping.start, {end, keep(mapping)});
}

void Processes::fork(Thread child, Thread parent) {
  if (child.tid == parent.tid || (child.pid != child.tid && child.pid != parent.pid)) return;
  if (child.pid == parent.pid) return see(child);
  parents_[child.pid] = parent.pid;
  const Space inherited = space_of(parent);
  Space& space = space_of(child);
  for (const auto& [start, range] : inherited) insert(space, start, range);
}

Processes::Stretch Processes::stretch_at(Thread thread, uint64_t address) {
  Stretch gap{0, max_count};
  for (const Space* space : {&space_of(thread), &kernel_}) {
    const auto after = space->upper_bound(address);
    if (after != space->end()) gap.end = std::min(gap.end, after->first);
    if (after == space->begin()) continue;
    const auto& [start, range] = *std::prev(after);
    if (address < range.end)
      return {std::max(gap.start, start), std::min(gap.end, range.end), range.mapping};
    gap.start = std::max(gap.start, range.end);
  }
  return gap;
}

const Mapping* Processes::find(Thread thread, bool in_kernel, uint64_t address) {
  const Space& own = space_of(thread);
  const Space& space = in_kernel ? kernel_ : own;
  const auto after = space.upper_bound(address);
  return after != space.begin() && address < std::prev(after)->second.end
             ? std::prev(after)->second.mapping
             : nullptr;
}

}  // namespace profmill::perf
