#include "job/merge.h"

#include <utility>

#include "io/archives/archive.h"
#include "job/context.h"
#include "job/plan/runs.h"
#include "job/survey.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// Makes one scale of the input's weight, its normal total and its age, so that counts are rounded
/// once.
void weigh(Origin& origin, const PlannedInput& input, const InputNotes& notes,
           const Merging& merging) {
  if (!notes.normal_total && (!merging.half_life || input.age == 0)) return;
  Factor factor;
  factor.times(std::exchange(origin.weight, 1));
  if (notes.normal_total && notes.size) factor.times(*notes.normal_total, notes.size->samples);
  if (merging.half_life) factor.decayed(input.age, *merging.half_life);
  origin.scale = factor.scale();
}

std::vector<Origin> enter_sources(const Plan& plan, OutputTask& task) {
  const std::vector<size_t>& all = task.output->inputs;
  const auto first = task.inputs.empty()
                         ? all.begin()
                         : std::ranges::find(all, task.inputs.front() - plan.inputs.data());
  Origins numbering(plan, static_cast<uint32_t>(first - all.begin()));
  std::vector<Origin> origins;
  std::vector<SourceRecord>& sources = task.ledger.sources;
  for (const PlannedInput* input : task.inputs) {
    const InputNotes& notes = task.notes[origins.size()];
    weigh(origins.emplace_back(numbering.next(*input)), *input, notes, plan.job().merging);
    const std::optional<uint32_t> source = origins.back().source;
    if (source == sources.size()) sources.push_back({.name = input->source});
    if (source) ++sources[*source].inputs.before;
  }
  return origins;
}

AccumulatorSetup setup_for(const JobContext& context, const OutputTask& task,
                           std::shared_ptr<NameTable> names) {
  AccumulatorSetup setup = context.setup_with(std::move(names));
  setup.has_one_input = task.inputs.size() == 1;
  setup.sources_apart = !context.job.merging.shares.empty();
  return setup;
}

Sum gather(Collector& merge, const JobContext& context, OutputTask& task) {
  const StageClock::Timer timer(context.clock, "gather");
  return static_cast<Merge&>(merge).finish(task.ledger.warnings);
}

}  // namespace

Origin Origins::next(const PlannedInput& input) {
  Origin origin{.position = inputs_++,
                .weight = plan_.given(input).weight,
                .labels_only = input.root >= plan_.request.first_labelling_input};
  origin.position_in_output = inputs_before_ + origin.position;
  origin.source_name = input.source;
  if (input.source.empty()) return origin;
  const auto [number, is_new] = numbers_.try_emplace(input.source, sources_.size());
  if (is_new) sources_.push_back(input.source);
  origin.source = number->second;
  return origin;
}

Merge::Merge(const JobContext& context, OutputTask& task, std::shared_ptr<NameTable> names)
    : context_(context),
      task_(task),
      accumulator_(setup_for(context, task, std::move(names))),
      origins_(enter_sources(context.plan, task)),
      inputs_(origins_.size()) {
  if (context.job.is_shard() && !context.job.batch) sum_.headers.resize(origins_.size());
}

void Merge::load(size_t input, io::Decoded& decoded, Warnings& warnings) {
  if (input == 0) sum_.codec = decoded.codec;
  Input loaded{accumulator_.load(decoded, origins_[input], warnings)};
  task_.notes[input].size = AnyAccumulator::size_of(loaded.counts);
  if (context_.job.merging.match_renamed) loaded.names = AnyAccumulator::names_in(loaded.counts);
  inputs_[input] = std::make_unique<Input>(std::move(loaded));
}

void Merge::load_sum(size_t input, const Kinds::AnyHeader& header, std::optional<Sum> stored,
                     const std::function<bool(uint64_t)>& is_redone) {
  Input loaded{accumulator_.load_sum(
      header, stored ? std::optional(std::move(stored->profile)) : std::nullopt, origins_[input])};
  AnyAccumulator::select(loaded.counts, std::not_fn(is_redone));
  if (stored) loaded.names = std::move(stored->latest_names);
  if (inputs_[input])
    AnyAccumulator::select(loaded.redone.emplace(std::move(inputs_[input]->counts)), is_redone);
  inputs_[input] = std::make_unique<Input>(std::move(loaded));
}

bool Merge::admit(size_t input, const std::string& path) {
  Input& loaded = *inputs_[input];
  if (!sum_.headers.empty()) sum_.headers[input] = AnyAccumulator::header_of(loaded.counts);
  const bool must_fold = accumulator_.admit(loaded.counts, path);
  if (const std::optional<uint32_t> source = origins_[input].source)
    ++task_.ledger.sources[*source].inputs.after;
  if (!std::exchange(has_admitted_, true) ||
      context_.plan.is_newer(*task_.inputs[input], *task_.inputs[sum_.latest])) {
    sum_.latest = input;
    sum_.latest_names = std::move(loaded.names);
  }
  return must_fold && !context_.job.dry_run;
}

void Merge::fold(size_t input, size_t lane) {
  Input& loaded = *inputs_[input];
  accumulator_.fold(loaded.counts, lane);
  if (loaded.redone) accumulator_.fold(*loaded.redone, lane);
}

std::vector<InexactFunction> Merge::inexact_functions(size_t input) const {
  std::vector<InexactFunction> all;
  const auto append = [&](const auto& counts) {
    for (const auto& of_lane : counts.inexact_by_lane)
      all.insert(all.end(), of_lane.begin(), of_lane.end());
  };
  if (inputs_[input]) std::visit(append, inputs_[input]->counts);
  return all;
}

Sum Merge::finish(Warnings& warnings) {
  sum_.profile = accumulator_.finish(warnings);
  return std::move(sum_);
}

void merge_each(const JobContext& context, std::span<OutputTask> tasks,
                const std::function<void(Sum, OutputTask&)>& take) {
  survey(context, tasks);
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

LoadedProfile read_whole(io::Decoded& decoded, AccumulatorSetup setup) {
  Warnings warnings;
  setup.lanes = worker_count();
  setup.has_one_input = true;
  AnyAccumulator single(setup);
  {
    AnyAccumulator::Loaded input = single.load(decoded, {}, warnings);
    if (single.admit(input, ""))
      for_each_index(worker_count(), 1, [&](size_t lane) { single.fold(input, lane); });
  }
  return {single.finish(warnings), decoded.codec, std::move(warnings)};
}

Warnings read_named(const std::string& path, const std::function<Warnings(io::Decoded&)>& read,
                    const std::function<io::Decoded()>& open) try {
  const io::FoundFile file = find_run(path).value_or(io::FoundFile{.path = path});
  io::FetchedInput run(file);
  io::Decoded decoded = [&] {
    if (file.contents) return run.open(false);
    return open ? open() : io::decode(io::open_file(path));
  }();
  if (io::is_archive(decoded.stream.peek(io::InputStream::block_size)))
    fail("it is an archive; merge it into one profile first");
  Warnings warnings = read(decoded);
  for (Warning& warning : warnings) warning.file = io::shown_input(path);
  return warnings;
} catch (const UsageError& error) {
  fail<UsageError>("{}: {}", io::shown_input(path), error.what());
} catch (const Error& error) {
  fail("{}: {}", io::shown_input(path), error.what());
}

LoadedProfile load_profile(const std::string& path, const Reading& reading,
                           std::shared_ptr<NameTable> names,
                           const std::function<io::Decoded()>& open) {
  const elf::Binaries binaries(reading);
  LoadedProfile loaded;
  const auto read = [&](io::Decoded& decoded) {
    loaded = read_whole(decoded, {.names = names, .reading = reading, .binaries = &binaries});
    return loaded.warnings;
  };
  loaded.warnings = read_named(path, read, open);
  return loaded;
}

}  // namespace profmill
