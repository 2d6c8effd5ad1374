#include "runtime/shards.h"

#include <algorithm>
#include <numeric>

#include "runtime/fingerprint.h"
#include "runtime/finish.h"
#include "runtime/gates.h"
#include "runtime/output.h"
#include "runtime/part_file.h"
#include "runtime/profile_merge.h"
#include "runtime/runner.h"
#include "runtime/stored.h"
#include "util/digest.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill {
namespace {

/// One shard's work: all or some of the inputs of each of these outputs.
struct Portion {
  std::vector<PlannedOutput> outputs;
  /// In a batch, where each of them stands in the whole plan.
  std::vector<size_t> places;
};

/// Even an empty file takes some time.
uint64_t cost_of(uint64_t so_far, const PlannedInput* input) {
  return so_far + input->file.plain_size() + 1024;
}

uint64_t cost_of_all(const PlannedOutput& output) {
  return std::accumulate(output.inputs.begin(), output.inputs.end(), uint64_t{0}, cost_of);
}

/// Each input goes to the shard in which its middle lies.
std::vector<Portion> cut_merge(const PlannedOutput& output, size_t count) {
  std::vector<Portion> portions(count, {.outputs = {{}}});
  const Uint128 total = cost_of_all(output);
  for (uint64_t start = 0; PlannedInput* input : output.inputs) {
    const uint64_t end = cost_of(start, input);
    portions[static_cast<size_t>((Uint128{std::exchange(start, end)} + end) * count / (2 * total))]
        .outputs.front()
        .inputs.push_back(input);
  }
  return portions;
}

/// The largest first, each to the shard that has the least.
std::vector<Portion> deal_batch(const std::vector<PlannedOutput>& outputs, size_t count) {
  std::vector<std::pair<uint64_t, size_t>> by_cost;
  by_cost.reserve(outputs.size());
  for (const PlannedOutput& output : outputs)
    by_cost.emplace_back(cost_of_all(output), by_cost.size());
  std::ranges::sort(by_cost, std::greater());
  std::vector<Portion> portions(count);
  std::vector<uint64_t> loads(count);
  for (const auto& [cost, place] : by_cost) {
    const auto least = static_cast<size_t>(std::ranges::min_element(loads) - loads.begin());
    loads[least] += cost;
    portions[least].outputs.push_back(outputs[place]);
    portions[least].places.push_back(place);
  }
  return portions;
}

std::vector<Portion> portions_of(const Job& job, const Plan& plan, size_t count) {
  return job.batch ? deal_batch(plan.outputs, count) : cut_merge(plan.outputs.front(), count);
}

std::string fingerprint_of(const Portion& portion, const std::string& of_options) {
  std::vector<std::optional<std::string>> outputs(portion.outputs.size());
  for_each_index(outputs.size(), 1, [&](size_t i) {
    outputs[i] = output_fingerprint(of_options, portion.outputs[i]);
  });
  Digest digest;
  digest.add(of_options);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i])
      fail("every shard must be able to read every input, so none can be a pipe or unreadable");
    digest.add(portion.outputs[i].name, outputs[i]);
  }
  return digest.hex();
}

/// Sums are the same in any grouping, unless something had to give way.
bool order_mattered(const AnyProfile& profile) {
  return std::visit(
      [](const auto& of_kind) {
        return std::ranges::any_of(of_kind.functions, [](const auto& function) {
          const Incidents& incidents = function.account.incidents;
          return incidents.conflicts.records > 0 || incidents.saturated || incidents.order_matters;
        });
      },
      profile);
}

class MergeJoiner {
 public:
  MergeJoiner(const JobContext& context, const PlannedOutput& output)
      : context_(context),
        output_(output),
        accumulator_(names_, {.shards = worker_count(),
                              .sources_apart = !context.job.merging.shares.empty()}),
        ledger_{.output = planned_path(context.job, output.name)} {}

  /// Returns false if the order of adding up mattered.
  bool add(const Ledger& ledger, const std::string& stored) {
    const size_t first_input = ledger_.inputs.size();
    std::ranges::copy(ledger.inputs, std::back_inserter(ledger_.inputs));
    std::ranges::copy(ledger.warnings, std::back_inserter(ledger_.warnings));
    std::vector<uint32_t> sources;
    for (const SourceRecord& source : ledger.sources) {
      const auto [known, is_new] = source_numbers_.emplace(source.name, ledger_.sources.size());
      if (is_new) ledger_.sources.push_back(source);
      sources.push_back(known->second);
    }
    PartialMerge partial = restore_partial_merge(stored, names_);
    if (!partial.profile) return !partial.order_matters;

    std::visit(
        [&](auto& profile) {
          for_each_item(profile.functions, [&](auto& function) {
            function.account.renumber(static_cast<uint32_t>(first_input), sources);
          });
        },
        *partial.profile);
    accumulator_.add_sum(
        *std::move(partial.profile),
        std::ranges::find(ledger.inputs, InputRecord::Status::ok, &InputRecord::status)->path);
    const PlannedInput* const latest = output_.inputs[first_input + partial.latest];
    if (latest_ == nullptr || latest->is_newer_than(*latest_)) {
      latest_ = latest;
      latest_names_ = std::move(partial.latest_names);
    }
    return true;
  }

  std::optional<Ledger> finish() && {
    if (std::optional<std::string> complaint = check_inputs(ledger_, context_.job.failures)) {
      ledger_.stop(Ledger::Status::failed, *std::move(complaint));
      return std::move(ledger_);
    }
    AnyProfile profile = std::move(accumulator_).finish(ledger_.warnings);
    if (order_mattered(profile)) return std::nullopt;
    finish_output(std::move(profile), {.latest_names = std::move(latest_names_)}, context_,
                  ledger_);
    return std::move(ledger_);
  }

 private:
  const JobContext& context_;
  const PlannedOutput& output_;
  std::shared_ptr<NameTable> names_ = std::make_shared<NameTable>();
  AnyAccumulator accumulator_;
  Ledger ledger_;
  std::map<std::string, uint32_t> source_numbers_;
  const PlannedInput* latest_ = nullptr;
  std::vector<NameId> latest_names_;
};

}  // namespace

std::vector<Ledger> run_shard(const JobContext& context, Plan& plan, Progress& progress) {
  const Job& job = context.job;
  const Sharding& sharding = job.sharding.value();  // NOLINT(bugprone-unchecked-optional-access)
  const size_t index = sharding.index.value_or(0);
  Portion portion = std::move(portions_of(job, plan, sharding.count)[index]);
  const std::string fingerprint = fingerprint_of(portion, options_fingerprint(context));
  plan.outputs = std::move(portion.outputs);

  PartialMerge partial;
  std::vector<Ledger> ledgers = make_outputs(
      [&](const Merge::Setting& setting) {
        return std::make_unique<ProfileMerge>(setting, job.batch ? nullptr : &partial);
      },
      context, plan, progress);
  if (job.dry_run || (!job.batch && ledgers.front().status != Ledger::Status::done)) return ledgers;

  std::vector<std::string> content(ledgers.size());
  std::ranges::transform(ledgers, content.begin(), store_ledger);
  if (partial.profile && order_mattered(*partial.profile)) partial = {.order_matters = true};
  if (!job.batch) content.push_back(store_partial_merge(partial));
  write_part(sharding, index, fingerprint, content);
  return ledgers;
}

std::optional<std::vector<Ledger>> join_shards(const JobContext& context, Plan& plan) {
  const StageClock::Timer timer(context.clock, "join");
  const Job& job = context.job;
  const Sharding& sharding = job.sharding.value();  // NOLINT(bugprone-unchecked-optional-access)
  const std::string of_options = options_fingerprint(context);
  const std::vector<Portion> portions = portions_of(job, plan, sharding.count);
  const auto part_of = [&](size_t index) {
    return read_part(sharding, index, fingerprint_of(portions[index], of_options));
  };

  std::vector<Ledger> ledgers(plan.outputs.size());
  if (job.batch) {
    for (size_t index = 0; index < portions.size(); ++index) {
      for (size_t i = 0; const std::string& bytes : part_of(index)) {
        const Ledger& ledger = ledgers[portions[index].places.at(i)] =
            with_paths_of(portions[index].outputs.at(i), restore_ledger(bytes));
        if (ledger.status == Ledger::Status::done && !io::identity_of(ledger.output))
          fail("{} is gone; run --shard {}/{}", ledger.output, index, sharding.count);
        ++i;
      }
    }
    return ledgers;
  }
  MergeJoiner joiner(context, plan.outputs.front());
  bool exact = true;
  for (size_t index = 0; index < portions.size(); ++index) {
    const std::vector<std::string> part = part_of(index);
    exact = exact &&
            joiner.add(with_paths_of(portions[index].outputs.front(), restore_ledger(part.at(0))),
                       part.at(1));
  }
  std::optional<Ledger> ledger = exact ? std::move(joiner).finish() : std::nullopt;
  if (!ledger) return std::nullopt;
  ledgers.front() = *std::move(ledger);
  return ledgers;
}

}  // namespace profmill
