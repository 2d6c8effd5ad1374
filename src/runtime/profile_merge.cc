#include "runtime/profile_merge.h"

#include <map>
#include <utility>

#include "runtime/finish.h"

namespace profmill {

ProfileMerge::ProfileMerge(const Setting& setting, PartialMerge* partial)
    : Merge(setting),
      partial_(partial),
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
  if (!latest_ || setting().plan.inputs[input]->is_newer_than(*setting().plan.inputs[*latest_])) {
    latest_ = input;
    latest_names_ = std::move(part.names);
  }
  return must_fold;
}

void ProfileMerge::fold(size_t input, size_t shard) {
  accumulator_.fold(inputs_[input].part->counts, shard);
}

void ProfileMerge::complete() {
  const auto& [context, plan, shards, ledger] = setting();
  std::optional<StageClock::Timer> timer(std::in_place, context.clock, "gather");
  AnyProfile profile = std::move(accumulator_).finish(ledger.warnings);
  timer.reset();
  if (partial_ != nullptr) {
    *partial_ = {.profile = std::move(profile),
                 .latest = latest_.value_or(0),
                 .latest_names = std::move(latest_names_)};
    return;
  }
  finish_output(std::move(profile), {plan.name, inputs_.front().codec, std::move(latest_names_)},
                context, ledger);
}

}  // namespace profmill
