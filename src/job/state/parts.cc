#include "job/state/parts.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "job/pipeline.h"
#include "job/state/fingerprint.h"
#include "job/state/serialize.h"
#include "job/state/shards.h"
#include "job/survey.h"

namespace profmill {
namespace {

/// The first result in a part. The second is the sum.
struct PartContents {
  std::vector<InputNotes> notes;
  std::vector<std::optional<Kinds::AnyHeader>> headers;
  /// The input that the sum comes with, by its position within the shard.
  std::optional<size_t> sum_at;
};

struct Shard {
  size_t first_input = 0;
  /// None if the join must read the shard's inputs itself.
  std::optional<PartContents> contents;
  std::string fingerprint;
  std::vector<InexactFunction> inexact;
  /// The keys of the functions that must come from the inputs and not from the sum.
  std::unordered_set<uint64_t> redone;
  /// No earlier input has any of those functions.
  size_t first_to_reread = std::numeric_limits<size_t>::max();

  /// Null for a bad input, and for one that no shard has read.
  const Kinds::AnyHeader* header_of(size_t input) const {
    if (!contents) return nullptr;
    const auto& header = contents->headers.at(input - first_input);
    return header ? &*header : nullptr;
  }
};

/// Inputs are known by their position in the whole merge.
struct Parts {
  const Sharding& sharding;
  std::vector<Shard> shards;
  std::vector<size_t> shard_by_input;
  /// Both merges of a join share it, so that keys keep their meaning.
  std::shared_ptr<NameTable> names = std::make_shared<NameTable>();
};

Parts read_parts(const JobContext& context, Warnings& warnings) {
  const StageClock::Timer timer(context.clock, "join");
  const std::vector<std::span<const size_t>> runs = cut_merge(context.plan);
  Parts parts{sharding_of(context.job), std::vector<Shard>(runs.size())};
  for (size_t index = 0; index < runs.size(); ++index) {
    parts.shards[index].first_input = parts.shard_by_input.size();
    parts.shard_by_input.insert(parts.shard_by_input.end(), runs[index].size(), index);
  }
  const Fingerprints fingerprints(context);
  const std::string peers = digest_of_peers(context);
  for_each_index(runs.size(), 1, [&](size_t index) {
    const std::optional<std::vector<StoredResult>> part = read_part(parts.sharding, index);
    if (!part) return;
    const OutputTask task(context.plan, context.plan.outputs.front(), runs[index]);
    Shard& shard = parts.shards[index];
    shard.fingerprint = fingerprints.fingerprint(task, digest_inputs(task, context.reader), peers);
    if (part->size() != 2 || part->front().fingerprint != shard.fingerprint)
      reject_part(parts.sharding, index, stale_part);
    shard.contents = deserialize<PartContents>(part->front().payload);
  });
  for (size_t index = 0; index < runs.size(); ++index) {
    if (!parts.shards[index].contents)
      warnings.push_back(older_part_warning(parts.sharding, index));
  }
  return parts;
}

/// By a shard's number for each source, the join's. Both count sources as they first appear.
std::vector<uint32_t> sources_in(std::span<const Origin> origins) {
  std::vector<uint32_t> sources;
  std::unordered_set<uint32_t> seen;
  for (const Origin& origin : origins) {
    if (origin.source && seen.insert(*origin.source).second) sources.push_back(*origin.source);
  }
  return sources;
}

class Join : public Merge {
 public:
  Join(const JobContext& context, OutputTask& task, Parts& parts)
      : Merge(context, task, parts.names), parts_(parts) {}

  void load_stored(size_t input) override {
    const size_t index = parts_.shard_by_input[input];
    const Shard& shard = parts_.shards[index];
    const Kinds::AnyHeader* const header = shard.header_of(input);
    if (header == nullptr || !shard.contents) return;
    std::optional<Sum> sum;
    if (shard.contents->sum_at == input - shard.first_input)
      sum = read_sum(index, shard.contents->notes.size());
    load_sum(input, *header, std::move(sum),
             [&](uint64_t key) { return shard.redone.contains(key); });
  }

  void release(size_t input) override {
    // Only one input of each shard has a sum, so no two threads write to one shard.
    if (std::vector<InexactFunction> inexact = inexact_functions(input); !inexact.empty())
      parts_.shards[parts_.shard_by_input[input]].inexact = std::move(inexact);
    Merge::release(input);
  }

 private:
  /// The part is read again, so that only the sums in flight are in memory.
  Sum read_sum(size_t index, size_t inputs) const {
    const Shard& shard = parts_.shards[index];
    const std::optional<std::vector<StoredResult>> part = read_part(parts_.sharding, index);
    if (!part || part->size() != 2 || part->back().fingerprint != shard.fingerprint)
      reject_part(parts_.sharding, index, stale_part);
    Sum sum = deserialize<Sum>(part->back().payload, parts_.names);
    const std::vector<uint32_t> sources =
        sources_in(std::span(origins()).subspan(shard.first_input, inputs));
    std::visit(
        [&](auto& profile) {
          for_each_item(profile.functions, [&](auto& function) {
            function.account.renumber(static_cast<uint32_t>(shard.first_input), sources);
          });
        },
        sum.profile);
    return sum;
  }

  Parts& parts_;
};

std::optional<Sum> join_once(const JobContext& context, OutputTask& task, Parts& parts) {
  const auto stored_notes = [&](size_t input) -> const InputNotes* {
    const Shard& shard = parts.shards[parts.shard_by_input[input]];
    return shard.contents ? &shard.contents->notes.at(input - shard.first_input) : nullptr;
  };
  for (size_t input = 0; input < task.inputs.size(); ++input) {
    if (stored_notes(input) == nullptr) continue;
    const Shard& shard = parts.shards[parts.shard_by_input[input]];
    task.notes[input] = *stored_notes(input);
    task.is_read_already[input] =
        input < shard.first_to_reread || shard.header_of(input) == nullptr ? 1 : 0;
  }
  std::optional<Sum> sum =
      merge(context, task, [&] { return std::make_unique<Join>(context, task, parts); });
  // An input that was read again must still be what its shard read.
  for (size_t input = 0; input < task.inputs.size(); ++input) {
    if (stored_notes(input) != nullptr && stored_notes(input)->digest != task.notes[input].digest)
      reject_part(parts.sharding, parts.shard_by_input[input], stale_part);
  }
  return sum;
}

}  // namespace

void write_part_of_merge(const JobContext& context, const OutputTask& task, std::optional<Sum> sum,
                         const std::string& peers) {
  if (task.ledger.status != Ledger::Status::done) return;
  if (sum) conceal_inputs(*sum, context);
  const StageClock::Timer timer(context.clock, "write");
  const Fingerprints fingerprints(context);
  StoredResult outline = fingerprints.outline(task);
  // The baseline is no part of it, since the gate runs in the join.
  outline.fingerprint =
      fingerprints.fingerprint(task, digests_as_read(task, context.reader), peers);
  std::array results = {outline, outline};

  PartContents contents{.notes = task.notes};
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

std::optional<Sum> join_parts(const JobContext& context, OutputTask& task, Warnings& warnings) {
  Parts parts = read_parts(context, warnings);
  if (!std::ranges::all_of(parts.shards,
                           [](const Shard& shard) { return shard.contents.has_value(); }))
    survey(context, {&task, 1});
  const OutputTask fresh = task;
  std::optional<Sum> sum = join_once(context, task, parts);
  // A shard has judged its inputs by its own first one, and a sum that does not fit is all of them.
  const bool has_misfit = std::ranges::any_of(task.notes, &InputNotes::is_misfit);
  if (!has_misfit && (!sum || std::ranges::all_of(parts.shards, [](const Shard& shard) {
        return shard.inexact.empty();
      })))
    return sum;

  sum.reset();
  task = fresh;
  // The parts know a redacted function by its stand-in and the inputs by its name, so it cannot be
  // picked out of both.
  if (has_misfit || context.redaction.is_active()) {
    survey(context, {&task, 1});
    return merge(context, task);
  }
  for (Shard& shard : parts.shards) {
    for (const InexactFunction& function : shard.inexact) {
      shard.redone.insert(function.key);
      shard.first_to_reread = std::min<size_t>(shard.first_to_reread, function.first_input);
    }
  }
  return join_once(context, task, parts);
}

}  // namespace profmill
