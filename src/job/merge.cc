#include "job/merge.h"

#include <map>
#include <utility>

#include "io/archive.h"
#include "job/context.h"
#include "perf/header.h"
#include "util/fail.h"

namespace profmill {
namespace {

ProfileKind kind_of_content(std::string_view start) {
  if (perf::is_recording(start))
    fail("it is a perf.data recording, not a compiler profile; use profmill hotspots");
  auto kind = static_cast<ProfileKind>(Kinds::size - 1);
  while (!with_kind(kind, [&](auto index) { return Kinds::At<index>::recognises(start); }))
    kind = static_cast<ProfileKind>(static_cast<size_t>(kind) - 1);
  return kind;
}

/// Numbers the sources as they first appear.
std::vector<Origin> origins_of(const Plan& plan, OutputTask& task) {
  std::vector<SourceRecord>& sources = task.ledger.sources;
  std::map<std::string_view, uint32_t> numbers;
  std::vector<Origin> origins;
  for (const PlannedInput* input : task.inputs) {
    Origin& origin = origins.emplace_back(
        Origin{.position = static_cast<uint32_t>(origins.size()),
               .weight = plan.given(*input).weight,
               .labels_only = input->root >= plan.request.first_labelling_input});
    if (input->source.empty()) continue;
    const auto [number, is_new] = numbers.emplace(input->source, sources.size());
    if (is_new) sources.push_back({.name = input->source});
    origin.source = number->second;
    ++sources[number->second].inputs.before;
  }
  return origins;
}

Sum gather(Collector& merge, const JobContext& context, OutputTask& task) {
  const StageClock::Timer timer(context.clock, "gather");
  return static_cast<Merge&>(merge).finish(task.ledger.warnings);
}

}  // namespace

Merge::Merge(std::shared_ptr<NameTable> names, const Reading& reading, bool accept_empty)
    : reading_(reading),
      accumulators_({.names = std::move(names),
                     .reading = reading,
                     .lanes = worker_count(),
                     .has_one_input = true,
                     .accept_empty = accept_empty}),
      origins_(1),
      inputs_(1) {}

Merge::Merge(const JobContext& context, OutputTask& task, std::shared_ptr<NameTable> names)
    : context_(&context),
      task_(&task),
      reading_(context.job.reading),
      accumulators_({.names = std::move(names),
                     .reading = reading_,
                     .lanes = lane_count(),
                     .has_one_input = task.inputs.size() == 1,
                     .sources_apart = !context.job.merging.shares.empty(),
                     .accept_empty = context.plan.request.accept_empty}),
      origins_(origins_of(context.plan, task)),
      inputs_(origins_.size()) {
  if (context.job.is_shard() && !context.job.batch) sum_.headers.resize(origins_.size());
}

void Merge::load(size_t input, io::Decoded& decoded, Warnings& warnings) {
  if (input == 0) sum_.codec = decoded.codec;
  decoded.stream.limit_size(reading_.max_input_size);
  const ProfileKind kind = kind_of_content(decoded.stream.peek(io::InputStream::block_size));
  with_kind(kind, [&](auto index) {
    auto& accumulator = std::get<index>(accumulators_);
    // Read first, so that a file which is of no kind gets the reader's error.
    auto counts = accumulator.load(decoded.stream, origins_[input], warnings);
    if (reading_.kind && reading_.kind != kind)
      fail("it is {}, and not {}", describe(kind), describe(*reading_.kind));
    std::vector<NameId> names;
    if (context_ != nullptr && context_->job.merging.match_renamed)
      names = Kinds::At<index>::Accumulator::names_in(counts);
    inputs_[input] = std::make_unique<Input>(Input{std::move(counts), std::move(names)});
  });
}

void Merge::load_sum(size_t input, const Kinds::AnyHeader& header, std::optional<Sum> stored,
                     const std::function<bool(uint64_t)>& is_redone) {
  with_kind(kind_of(header), [&](auto index) {
    using Kind = Kinds::At<index>;
    auto counts = std::get<index>(accumulators_)
                      .load_sum(std::get<index>(header),
                                stored ? std::get<index>(std::move(stored->profile))
                                       : typename Kind::Profile(),
                                origins_[input]);
    Kind::Accumulator::select(counts, std::not_fn(is_redone));
    const std::unique_ptr<Input> reread =
        std::exchange(inputs_[input], std::make_unique<Input>(Input{std::move(counts)}));
    if (stored) inputs_[input]->names = std::move(stored->latest_names);
    if (reread)
      Kind::Accumulator::select(
          std::get<index>(inputs_[input]->redone.emplace(std::move(reread->counts))), is_redone);
  });
}

bool Merge::admit(size_t input, const std::string& path) {
  Input& loaded = *inputs_[input];
  const bool is_first = !first_path_;
  if (is_first) {
    kind_ = kind_of(loaded.counts);
    first_path_ = path;
  } else if (kind_of(loaded.counts) != kind_) {
    fail("{} is {}, but {} is {}; such profiles cannot be merged", *first_path_, describe(kind_),
         path, describe(kind_of(loaded.counts)));
  }
  const bool must_fold = with_kind(kind_, [&](auto index) {
    auto& counts = std::get<index>(loaded.counts);
    if (!sum_.headers.empty())
      sum_.headers[input] = Kinds::At<index>::Accumulator::header_of(counts);
    return std::get<index>(accumulators_).admit(counts, path);
  });
  if (context_ == nullptr) return must_fold;
  if (const std::optional<uint32_t> source = origins_[input].source)
    ++task_->ledger.sources[*source].inputs.after;
  if (is_first || context_->plan.is_newer(*task_->inputs[input], *task_->inputs[sum_.latest])) {
    sum_.latest = input;
    sum_.latest_names = std::move(loaded.names);
  }
  return must_fold && !context_->job.dry_run;
}

void Merge::fold(size_t input, size_t lane) {
  Input& loaded = *inputs_[input];
  with_kind(kind_of(loaded.counts), [&](auto index) {
    std::get<index>(accumulators_).fold(std::get<index>(loaded.counts), lane);
    if (loaded.redone) std::get<index>(accumulators_).fold(std::get<index>(*loaded.redone), lane);
  });
}

std::vector<InexactFunction> Merge::inexact_functions(size_t input) const {
  std::vector<InexactFunction> all;
  if (!inputs_[input]) return all;
  for (const auto& of_lane : std::visit([](const auto& counts) { return counts.inexact_by_lane; },
                                        inputs_[input]->counts))
    all.insert(all.end(), of_lane.begin(), of_lane.end());
  return all;
}

Sum Merge::finish(Warnings& warnings) {
  with_kind(kind_, [&](auto index) {
    sum_.profile = std::move(std::get<index>(accumulators_)).finish(warnings);
  });
  return std::move(sum_);
}

void merge_each(const JobContext& context, std::span<OutputTask> tasks,
                const std::function<void(Sum, OutputTask&)>& take) {
  collect_inputs(
      context, tasks,
      [&](OutputTask& task) {
        return std::make_unique<Merge>(context, task, std::make_shared<NameTable>());
      },
      [&](Collector& merged, OutputTask& task) { take(gather(merged, context, task), task); });
}

std::optional<Sum> merge(const JobContext& context, OutputTask& task,
                         const std::function<std::unique_ptr<Merge>()>& start) {
  std::optional<Sum> sum;
  collect_inputs(
      context, {&task, 1},
      [&](OutputTask&) {
        return start ? start()
                     : std::make_unique<Merge>(context, task, std::make_shared<NameTable>());
      },
      [&](Collector& merged, OutputTask&) { sum = gather(merged, context, task); });
  if (sum) task.is_finished = false;
  return sum;
}

LoadedProfile read_whole(io::Decoded& decoded, const Reading& reading,
                         std::shared_ptr<NameTable> names, bool accept_empty) {
  Warnings warnings;
  Merge single(std::move(names), reading, accept_empty);
  single.load(0, decoded, warnings);
  if (single.admit(0, ""))
    for_each_index(worker_count(), 1, [&](size_t lane) { single.fold(0, lane); });
  return {single.finish(warnings).profile, decoded.codec, std::move(warnings)};
}

LoadedProfile load_profile(const std::string& path, const Reading& reading,
                           std::shared_ptr<NameTable> names,
                           std::optional<io::InputStream> stored) try {
  io::Decoded decoded = io::decode(stored ? *std::move(stored) : io::open_file(path));
  if (io::is_archive(decoded.stream.peek(io::InputStream::block_size)))
    fail("it is an archive; merge it into one profile first");
  LoadedProfile loaded = read_whole(decoded, reading, std::move(names));
  for (Warning& warning : loaded.warnings) warning.file = io::shown_input(path);
  return loaded;
} catch (const Error& error) {
  fail("{}: {}", io::shown_input(path), error.what());
}

}  // namespace profmill
