#include "runtime/profile_merge.h"

#include <map>
#include <utility>

#include "runtime/finish.h"

namespace profmill {

ProfileMerge::ProfileMerge(const Setting& setting)
    : Merge(setting),
      accumulator_(std::make_shared<NameTable>(), {setting.shards, setting.plan.inputs.size() == 1,
                                                   !setting.context.job.merging.shares.empty()}) {
  std::vector<SourceRecord>& sources = setting.ledger.sources;
  std::map<std::string_view, uint32_t> source_numbers;
  for (const PlannedInput* input : setting.plan.inputs) {
    Origin origin{.position = static_cast<uint32_t>(inputs_.size()),
                  .weight = input->given->weight,
                  .labels_only = input->given->labels_only};
    if (!input->source.empty()) {
      const auto [source, is_new] = source_numbers.emplace(input->source, sources.size());
      if (is_new) sources.push_back({.name = input->source});
      origin.source = source->second;
    }
    inputs_.push_back({.origin = origin});
  }
}

void ProfileMerge::read(size_t input, io::Decoded& decoded, std::vector<std::string>& warnings) {
  const Job& job = setting().context.job;
  Loaded& loaded = inputs_[input];
  loaded.codec = decoded.codec;
  loaded.part = std::make_unique<Part>(
      accumulator_.read(decoded.stream, job.reading, loaded.origin, warnings));
  if (job.merging.match_renamed)
    loaded.part->names =
        std::visit([](const auto& counts) { return distinct_names(counts); }, loaded.part->counts);
}

bool ProfileMerge::accept(size_t input, const std::string& path) {
  Part& part = *inputs_[input].part;
  const bool must_fold = accumulator_.admit(part.counts, path);
  if (!latest_ || is_newer(input, *latest_)) {
    latest_ = input;
    latest_names_ = std::move(part.names);
  }
  return must_fold;
}

/// An archive is read as it is stored, but its last member is the last by path, as in a folder.
bool ProfileMerge::is_newer(size_t input, size_t than) const {
  const PlannedInput& later = *setting().plan.inputs[input];
  const PlannedInput& earlier = *setting().plan.inputs[than];
  return later.given != earlier.given || later.file.path() > earlier.file.path();
}

void ProfileMerge::fold(size_t input, size_t shard) {
  accumulator_.fold(inputs_[input].part->counts, shard);
}

void ProfileMerge::complete() {
  const auto& [context, plan, shards, ledger] = setting();
  std::optional<StageClock::Timer> timer(std::in_place, context.clock, "gather");
  AnyProfile profile = std::move(accumulator_).finish(ledger.warnings);
  timer.reset();
  finish_output(std::move(profile), {plan.name, inputs_.front().codec, std::move(latest_names_)},
                context, ledger);
}

}  // namespace profmill
