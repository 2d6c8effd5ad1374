#include "job/state/shards.h"

#include <algorithm>

#include "util/counts.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// Even an empty file takes some time. Files that are processed in place all count the same: their
/// sizes change while other shards are still to deal them out.
uint64_t cost_of(const Plan& plan, std::span<const size_t> inputs) {
  constexpr uint64_t least = 1024;
  const bool sizes_change = plan.job().batch && plan.job().batch->in_place;
  uint64_t cost = 0;
  for (const size_t input : inputs)
    cost += least + (sizes_change ? 0 : plan.inputs[input].file.plain_size);
  return cost;
}

}  // namespace

const Sharding& sharding_of(const Job& job) {
  return job.sharding.value();  // NOLINT(bugprone-unchecked-optional-access)
}

/// Each input goes to the shard in which its middle lies.
std::vector<std::span<const size_t>> cut_merge(const Plan& plan) {
  const size_t count = sharding_of(plan.job()).count;
  const std::span<const size_t> inputs = plan.outputs.front().inputs;
  const Uint128 total = cost_of(plan, inputs);
  std::vector<std::span<const size_t>> runs(count);
  Uint128 start = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const uint64_t cost = cost_of(plan, inputs.subspan(i, 1));
    std::span<const size_t>& run =
        runs[static_cast<size_t>((2 * start + cost) * count / (2 * total))];
    run = inputs.subspan(i - run.size(), run.size() + 1);
    start += cost;
  }
  return runs;
}

/// The largest first, each to the shard that has the least.
std::vector<std::vector<size_t>> deal_batch(const Plan& plan) {
  std::vector<std::pair<uint64_t, size_t>> by_cost;
  by_cost.reserve(plan.outputs.size());
  for (const PlannedOutput& output : plan.outputs)
    by_cost.emplace_back(cost_of(plan, output.inputs), by_cost.size());
  std::ranges::sort(by_cost, std::greater());
  std::vector<std::vector<size_t>> portions(sharding_of(plan.job()).count);
  std::vector<uint64_t> loads(portions.size());
  for (const auto& [cost, output] : by_cost) {
    const auto least = static_cast<size_t>(std::ranges::min_element(loads) - loads.begin());
    loads[least] += cost;
    portions[least].push_back(output);
  }
  return portions;
}

void keep_own_portion(const Plan& plan, std::vector<OutputTask>& tasks) {
  for (const PlannedInput& input : plan.inputs) {
    if (input.is_chosen() && input.file.is_pipe)
      fail("every shard must be able to read every input, so none can be a pipe");
  }
  const size_t index = sharding_of(plan.job()).index.value_or(0);
  std::vector<OutputTask> own;
  if (plan.job().batch) {
    const std::vector<std::vector<size_t>> portions = deal_batch(plan);
    for (const size_t output : portions[index]) own.push_back(std::move(tasks[output]));
  } else {
    own.emplace_back(plan, plan.outputs.front(), cut_merge(plan)[index]);
  }
  tasks = std::move(own);
}

std::optional<std::vector<StoredResult>> read_part(const Sharding& sharding, size_t index) {
  using enum StoreContent::Condition;
  StoreContent part = read_store(part_path(sharding, index), StoreKind::part);
  switch (part.condition) {
    case missing:
      reject_part(sharding, index, "it is missing");
    case damaged:
      reject_part(sharding, index, "it is damaged");
    case newer:
      reject_part(sharding, index, "a newer profmill wrote it");
    case older:
      return std::nullopt;
    case whole:
      break;
  }
  return std::move(part.results);
}

void reject_part(const Sharding& sharding, size_t index, std::string_view cause) {
  fail("{}: {}; run --shard {}/{}", part_path(sharding, index), cause, index, sharding.count);
}

Warning older_part_warning(const Sharding& sharding, size_t index) {
  return {
      Warning::Kind::work_redone, {}, part_path(sharding, index) + " is from an older profmill"};
}

}  // namespace profmill
