#include "runtime/profile_merge.h"

#include <map>
#include <utility>

#include "runtime/parts.h"

namespace profmill {
namespace {

class ProfileMerge : public Merge {
 public:
  ProfileMerge(const Setting& setting, const TakeSum& take_sum, Parts* parts)
      : Merge(setting),
        job_(setting.context.job),
        take_sum_(take_sum),
        parts_(parts),
        names_(parts != nullptr ? parts->names() : std::make_shared<NameTable>()),
        accumulator_(names_, {setting.shards, setting.task.inputs.size() == 1,
                              !job_.merging.shares.empty()}) {
    std::vector<SourceRecord>& sources = setting.task.ledger.sources;
    std::map<std::string_view, uint32_t> source_numbers;
    for (const PlannedInput* input : setting.task.inputs) {
      const Input& given = setting.context.plan.given(*input);
      Origin origin{.position = static_cast<uint32_t>(origins_.size()),
                    .weight = given.weight,
                    .labels_only = given.labels_only};
      if (!input->source.empty()) {
        const auto [source, is_new] = source_numbers.emplace(input->source, sources.size());
        if (is_new) sources.push_back({.name = input->source});
        origin.source = source->second;
        ++sources[source->second].inputs.before;
      }
      origins_.push_back(origin);
    }
    loaded_.resize(origins_.size());
    if (job_.is_shard() && !job_.batch) sum_.headers.resize(origins_.size());
  }

  void load(size_t input, io::FetchedInput* file) override {
    Merge::load(input, file);
    if (parts_ == nullptr || parts_->header(input) == nullptr) return;
    const StageClock::Timer timer(setting().context.clock, "join");
    std::unique_ptr<Loaded> reread = std::exchange(loaded_[input], nullptr);
    std::optional<Sum> stored = parts_->sum_with(input, origins_);
    loaded_[input] = std::make_unique<Loaded>(Loaded{accumulator_.prepare_sum(
        *parts_->header(input), stored ? &stored->profile : nullptr, origins_[input])});
    if (stored) loaded_[input]->names = std::move(stored->latest_names);
    const auto is_redone = parts_->is_redone(input);
    AnyAccumulator::select(loaded_[input]->counts, std::not_fn(is_redone));
    if (reread)
      AnyAccumulator::select(loaded_[input]->redone.emplace(std::move(reread->counts)), is_redone);
  }

  void fold(size_t input, size_t shard) override {
    Loaded& loaded = *loaded_[input];
    accumulator_.fold(loaded.counts, shard);
    if (loaded.redone) accumulator_.fold(*loaded.redone, shard);
  }

  void release(size_t input) override {
    if (parts_ != nullptr && loaded_[input])
      parts_->note_inexact(input, AnyAccumulator::inexact_functions(loaded_[input]->counts));
    loaded_[input].reset();
  }

 private:
  struct Loaded {
    AnyAccumulator::Part counts;
    /// Only if renamed functions are to be matched.
    std::vector<NameId> names;
    /// In a join, the functions that come from the input itself and not from its shard's sum.
    std::optional<AnyAccumulator::Part> redone;
  };

  void read(size_t input, io::Decoded& decoded, Warnings& warnings) override {
    if (input == 0) sum_.codec = decoded.codec;
    Loaded loaded{accumulator_.read(decoded.stream, job_.reading, origins_[input], warnings)};
    if (job_.merging.match_renamed) {
      loaded.names =
          std::visit([](const auto& counts) { return distinct_names(counts); }, loaded.counts);
    }
    loaded_[input] = std::make_unique<Loaded>(std::move(loaded));
  }

  bool accept(size_t input, const std::string& path) override {
    Loaded& loaded = *loaded_[input];
    if (!sum_.headers.empty()) sum_.headers[input] = AnyAccumulator::header_of(loaded.counts);
    const bool must_fold = accumulator_.admit(loaded.counts, path);
    const std::vector<const PlannedInput*>& inputs = setting().task.inputs;
    if (const std::optional<uint32_t> source = origins_[input].source)
      ++setting().task.ledger.sources[*source].inputs.after;
    if (!std::exchange(has_input_, true) ||
        setting().context.plan.is_newer(*inputs[input], *inputs[sum_.latest])) {
      sum_.latest = input;
      sum_.latest_names = std::move(loaded.names);
    }
    return must_fold && !job_.dry_run;
  }

  void complete() override {
    {
      const StageClock::Timer timer(setting().context.clock, "gather");
      sum_.profile = std::move(accumulator_).finish(setting().task.ledger.warnings);
    }
    take_sum_(std::move(sum_), setting().task);
  }

  const Job& job_;
  const TakeSum& take_sum_;
  Parts* parts_;
  std::shared_ptr<NameTable> names_;
  AnyAccumulator accumulator_;
  std::vector<Origin> origins_;
  std::vector<std::unique_ptr<Loaded>> loaded_;
  bool has_input_ = false;
  Sum sum_;
};

}  // namespace

void merge_profiles(const JobContext& context, std::span<OutputTask> tasks, const TakeSum& take_sum,
                    Parts* parts) {
  run_merges(context, tasks, [&](const Merge::Setting& setting) {
    return std::make_unique<ProfileMerge>(setting, take_sum, parts);
  });
}

}  // namespace profmill
