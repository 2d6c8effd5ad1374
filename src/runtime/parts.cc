#include "runtime/parts.h"

#include <algorithm>
#include <array>

#include "runtime/shards.h"
#include "runtime/state/fingerprint.h"
#include "runtime/state/serialize.h"
#include "util/parallel.h"

namespace profmill {
namespace {

/// By a shard's number for each source, the join's. Both count sources as they first appear.
std::vector<uint32_t> sources_in(std::span<const Origin> origins) {
  std::vector<uint32_t> sources;
  std::unordered_set<uint32_t> seen;
  for (const Origin& origin : origins) {
    if (origin.source && seen.insert(*origin.source).second) sources.push_back(*origin.source);
  }
  return sources;
}

}  // namespace

void write_part_of_merge(const JobContext& context, const OutputTask& task,
                         std::optional<Sum> sum) {
  const StageClock::Timer timer(context.clock, "write");
  const Fingerprints fingerprints(context);
  StoredResult outline = fingerprints.outline(task);
  // The baseline is no part of it, since the gate runs in the join.
  outline.fingerprint = fingerprints.fingerprint(task, digests_as_read(task), "");
  std::array results = {outline, outline};

  Parts::Contents contents{.notes = task.notes};
  if (sum) {
    contents.headers = std::exchange(sum->headers, {});
    contents.sum_at = sum->latest;
    results[1].payload = serialize(*sum);
    sum.reset();
  }
  contents.headers.resize(task.inputs.size());
  results[0].payload = serialize(contents);
  const Sharding& sharding = sharding_of(context.job);
  write_store(part_path(sharding, sharding.index.value_or(0)), StoreKind::part, results);
}

Parts::Parts(const JobContext& context, Warnings& warnings)
    : sharding_(sharding_of(context.job)), shards_(sharding_.count) {
  const StageClock::Timer timer(context.clock, "join");
  const std::vector<std::span<const size_t>> runs = cut_merge(context.plan);
  for (size_t index = 0; index < runs.size(); ++index) {
    shards_[index].first_input = shard_by_input_.size();
    shard_by_input_.insert(shard_by_input_.end(), runs[index].size(), index);
  }
  const Fingerprints fingerprints(context);
  for_each_index(runs.size(), 1, [&](size_t index) {
    const std::optional<std::vector<StoredResult>> part = read_part(sharding_, index);
    if (!part) return;
    const OutputTask task(context.plan, context.plan.outputs.front(), runs[index]);
    Shard& shard = shards_[index];
    shard.fingerprint = fingerprints.fingerprint(task, digest_inputs(task), "");
    if (part->size() != 2 || part->front().fingerprint != shard.fingerprint)
      reject_part(sharding_, index, stale_part);
    shard.contents = deserialize<Contents>(part->front().payload);
  });
  for (size_t index = 0; index < shards_.size(); ++index) {
    if (!shards_[index].contents) warnings.push_back(older_part_warning(sharding_, index));
  }
}

void Parts::prepare(OutputTask& task) const {
  for (size_t input = 0; input < task.inputs.size(); ++input) {
    const Shard& shard = shards_[shard_by_input_[input]];
    if (!shard.contents) continue;
    task.notes[input] = shard.contents->notes.at(input - shard.first_input);
    task.was_read_by_shard[input] =
        input < shard.first_to_reread || header(input) == nullptr ? 1 : 0;
  }
}

const AnyAccumulator::Header* Parts::header(size_t input) const {
  const Shard& shard = shards_[shard_by_input_[input]];
  if (!shard.contents) return nullptr;
  const auto& header = shard.contents->headers.at(input - shard.first_input);
  return header ? &*header : nullptr;
}

std::optional<Sum> Parts::sum_with(size_t input, std::span<const Origin> origins) const {
  const size_t index = shard_by_input_[input];
  const Shard& shard = shards_[index];
  if (!shard.contents || shard.contents->sum_at != input - shard.first_input) return std::nullopt;
  // Read again, so that only the sums in flight are in memory.
  const std::optional<std::vector<StoredResult>> part = read_part(sharding_, index);
  if (!part || part->size() != 2 || part->back().fingerprint != shard.fingerprint)
    reject_part(sharding_, index, stale_part);
  Sum sum = deserialize<Sum>(part->back().payload, names_);

  const std::vector<uint32_t> sources =
      sources_in(origins.subspan(shard.first_input, shard.contents->notes.size()));
  std::visit(
      [&](auto& profile) {
        for_each_item(profile.functions, [&](auto& function) {
          function.account.renumber(static_cast<uint32_t>(shard.first_input), sources);
        });
      },
      sum.profile);
  return sum;
}

std::function<bool(uint64_t)> Parts::is_redone(size_t input) const {
  return [&redone = shards_[shard_by_input_[input]].redone](uint64_t key) {
    return redone.contains(key);
  };
}

void Parts::note_inexact(size_t input, std::span<const InexactFunction> functions) {
  // Only one input of each shard has a sum, so no two threads get past this for one shard.
  if (functions.empty()) return;
  shards_[shard_by_input_[input]].inexact.assign(functions.begin(), functions.end());
}

bool Parts::redo_inexact() {
  for (Shard& shard : shards_) {
    for (const InexactFunction& function : shard.inexact) {
      shard.redone.insert(function.key);
      shard.first_to_reread = std::min<size_t>(shard.first_to_reread, function.first_input);
    }
  }
  return std::ranges::any_of(shards_, [](const Shard& shard) { return !shard.redone.empty(); });
}

void Parts::check_unchanged(const OutputTask& task) const {
  for (size_t input = 0; input < task.inputs.size(); ++input) {
    const size_t index = shard_by_input_[input];
    const Shard& shard = shards_[index];
    if (shard.contents &&
        shard.contents->notes.at(input - shard.first_input).digest != task.notes[input].digest)
      reject_part(sharding_, index, stale_part);
  }
}

}  // namespace profmill
