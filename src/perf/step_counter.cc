#include "perf/step_counter.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "util/fail.h"

namespace profmill::perf {
namespace {

/// Some AMD processors also record the branches of a path that they only guessed.
bool was_not_taken(const Branch& branch) {
  return (branch.flags >> 24 & 3) == 1 || (branch.from == 0 && branch.to == 0);
}

void add(StepCounts& counts, const Step& step, uint64_t times) {
  uint64_t& count = counts[step];
  count = saturating_add(count, times);
}

}  // namespace

StepCounter::Window StepCounter::window_of(const Mapping* mapping) {
  if (mapping == nullptr) return {};
  const auto [known, is_new] = numbers_by_mapping_.try_emplace(mapping);
  if (is_new) {
    known->second =
        numbers_.try_emplace({mapping->path, mapping->build_id, mapping->in_kernel}, files_.size())
            .first->second;
    if (known->second == files_.size()) files_.push_back(mapping);
    if (files_.size() >= file_of(Step::stray)) fail("it maps more than 16 million files");
  }
  Window window{.origin = mapping->start - mapping->file_offset,
                .first_site = known->second << position_bits,
                .largest_position = mapping->is_anonymous() ? 0 : last_position};
  if (mapping->in_kernel)
    window.origin = mapping->is_kernel_itself() ? mapping->file_offset : mapping->start;
  return window;
}

void StepCounter::move_windows(Thread thread, uint64_t address) {
  auto* found = std::ranges::find_if(
      windows_, [&](const Window& window) { return address - window.start < window.size; });
  if (found == windows_.end()) {
    const auto [start, end, mapping] = processes_.stretch_at(thread, address);
    *--found = window_of(mapping);
    found->start = start;
    found->size = end - start;
  }
  std::rotate(windows_.begin(), found, found + 1);
}

inline uint64_t StepCounter::site_of(Thread thread, uint64_t address) {
  if (address - windows_[0].start >= windows_[0].size) [[unlikely]]
    move_windows(thread, address);
  return windows_[0].site_of(address);
}

void StepCounter::add_stack(std::span<const Branch> stack, Thread thread, uint64_t times,
                            StepCounts& counts) {
  if (const std::pair state(thread.pid, processes_.changes());
      std::exchange(windows_are_for_, state) != state)
    windows_ = {};
  uint64_t begin = Step::absent;
  for (const Branch& branch : std::views::reverse(stack)) {
    if (was_not_taken(branch)) [[unlikely]] {
      begin = Step::absent;
      continue;
    }
    const Step step{begin, site_of(thread, branch.from), site_of(thread, branch.to)};
    add(counts, step, times);
    begin = step.target;
  }
}

void StepCounter::add_sample(const Mapping* mapping, uint64_t address, uint64_t times,
                             StepCounts& counts) {
  const uint64_t site = window_of(mapping).site_of(address);
  add(counts, {site, site}, times);
}

}  // namespace profmill::perf
