#include "job/sequence.h"

#include <algorithm>
#include <chrono>
#include <ctime>

#include "job/kinds.h"
#include "job/plan/runs.h"
#include "job/plan/selection.h"
#include "job/streamed_merge.h"
#include "util/fail.h"
#include "util/strings.h"
#include "util/threads.h"

namespace profmill {
namespace {

double processor_seconds_so_far() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

bool writes_among_inputs(const Plan& writer, const Plan& reader) {
  return std::ranges::any_of(reader.named.roots, [&](const PlannedPath& root) {
    return root.place.type != io::Place::Type::file && writer.named.outputs_overlap(root.place);
  });
}

std::vector<PlannedPath> files_to_come(const Plan& plan) {
  const auto is_missing = [](const PlannedPath& file) {
    return file.place.type == io::Place::Type::missing;
  };
  std::vector<PlannedPath> files;
  if (plan.writes_archive())
    std::ranges::copy_if(plan.named.output, std::back_inserter(files), is_missing);
  for (const PlannedOutput& output : plan.outputs) {
    if (output.error.empty() && !output.files.empty() &&
        std::ranges::all_of(output.files, is_missing))
      files.push_back(output.files.front());
  }
  return files;
}

/// A dry run has found the real names of groups, which later jobs of that dry run are to show.
std::vector<PlannedPath> files_to_come(const std::vector<Ledger>& outputs) {
  io::PlaceFinder places;
  std::vector<PlannedPath> files;
  for (const Ledger& output : outputs) {
    const io::Place place = places.find(output.output);
    if (output.status == Ledger::Status::done && place.type == io::Place::Type::missing)
      files.push_back({output.output, place});
  }
  return files;
}

void check_shares(const Plan& plan) {
  for (const Share& share : plan.job().merging.shares) {
    if (std::ranges::count(plan.inputs, share.source, &PlannedInput::source) > 0) continue;
    fail<UsageError>(
        "--share: no input has the source {}; label inputs with --source or --source-by",
        quote(share.source));
  }
}

}  // namespace

JobSequence::JobSequence(std::vector<JobRequest> requests) : plannings_(requests.size()) {
  io::PlaceFinder places;
  for (JobRequest& request : requests) {
    if (request.is_selected && request.failure.empty()) check(request.job);
    NamedPaths named = resolve_named_paths(request, places);
    plans_.push_back({std::move(request), std::move(named)});
  }
  refuse_clashes(plans_, earlier_outputs_);
  for (const Plan& plan : plans_) {
    if (plan.request.is_selected) refuse_reports_over_profiles(plan);
  }
}

void JobSequence::plan() {
  bool is_first = true;
  for (size_t job = 0; job < plans_.size(); ++job) {
    const JobRequest& request = plans_[job].request;
    const bool is_its_turn = request.is_selected && std::exchange(is_first, false);
    if (request.is_selected || concerns_selected_jobs(plans_[job])) try_to_plan(job, is_its_turn);
  }
  try {
    refuse_clashes(plans_, earlier_outputs_);
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    // No job may run unchecked.
    for (Plan& plan : plans_) plan = {std::move(plan.request), std::move(plan.named)};
    for (Plan& plan : plans_) plan.request.failure = current_failure();
  }
}

bool JobSequence::concerns_selected_jobs(const Plan& plan) const {
  return std::ranges::any_of(plans_, [&](const Plan& other) {
    return other.request.is_selected &&
           (writes_among_inputs(plan, other) ||
            (other.named.out_dir && plan.named.outputs_overlap(other.named.out_dir->place)));
  });
}

void JobSequence::try_to_plan(size_t job, bool is_its_turn) {
  Plan& plan = plans_[job];
  Planning& planning = plannings_[job];
  if (!plan.request.failure.empty()) return;
  const auto start = std::chrono::steady_clock::now();
  planning.processor_seconds -= processor_seconds_so_far();
  try {
    with_threads(plan.job().threads, [&] { plan_job(job, is_its_turn); });
  } catch (...) {
    plan = {std::move(plan.request), std::move(plan.named)};
    plan.request.failure = current_failure();
  }
  planning.processor_seconds += processor_seconds_so_far();
  planning.elapsed_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void JobSequence::plan_job(size_t job, bool is_its_turn) {
  Plan& plan = plans_[job];
  Planning& planning = plannings_[job];
  io::PlaceFinder places;
  if (planning.is_provisional) {
    // Earlier jobs have replaced files since the paths were resolved.
    plan = {std::move(plan.request)};
    for (Plan& any : plans_) any.named = resolve_named_paths(any.request, places);
  }
  std::vector<PlannedPath> promised;
  for (size_t earlier = 0; earlier < job; ++earlier)
    std::ranges::copy(plannings_[earlier].promises, std::back_inserter(promised));

  planning.reader = std::make_unique<io::InputReader>(plan.job().reading.max_input_size);
  walk_inputs(plans_, job, promised, earlier_outputs_, places);
  const Selector selector(plan.job());
  selector.look_into(plan, *planning.reader, is_its_turn);
  planning.unexpanded = can_stream(plan) ? plan.inputs : std::vector<PlannedInput>();
  if (!awaits_archives(job)) selector.list_archives(plan.inputs, *planning.reader, false);
  selector.select(plan, *planning.reader);
  plan_outputs(plan, places);

  plan.is_left_to_join = std::ranges::any_of(
      plan.waits_for, [&](size_t earlier) { return plans_[earlier].request.is_selected; });
  if (plan.is_left_to_join && !plan.job().is_shard()) plan.request.job.sharding.reset();
  planning.is_provisional =
      !is_its_turn &&
      (!plan.waits_for.empty() ||
       std::ranges::any_of(plan.inputs, [](const PlannedInput& in) { return in.file.is_pipe; }));
  if (plan.request.is_selected && job + 1 < plans_.size()) planning.promises = files_to_come(plan);
}

void JobSequence::note_neighbours(Plan& plan) const {
  const auto note = [&](const std::vector<PlannedPath>& files) {
    for (const PlannedPath& file : files) {
      if (plan.named.out_dir && file.place.is_inside(plan.named.out_dir->place))
        plan.spoken_for.insert(file.place.real_path);
    }
  };
  for (const Plan& any : plans_) {
    // A link may also lead from an input folder to the output.
    plan.marks_outputs |=
        writes_among_inputs(plan, any) ||
        (!plan.named.output.empty() && any.would_find(plan.named.output[0].place));
    for (const auto* files :
         {&any.named.roots, &any.named.lists, &any.named.output, &any.named.reports})
      note(*files);
    if (const std::optional<PlannedPath>& baseline = any.named.baseline) note({*baseline});
    if (&any == &plan) continue;
    for (const PlannedOutput& output : any.outputs) note(output.files);
    plan.spoken_for.insert(any.spoken_for.begin(), any.spoken_for.end());
  }
  plan.marks_outputs |= std::ranges::any_of(plan.inputs, &PlannedInput::is_result);
}

const Plan& JobSequence::final_plan(size_t job) {
  Plan& plan = plans_[job];
  plannings_[job].processor_start = processor_seconds_so_far() - plannings_[job].processor_seconds;
  if (plannings_[job].is_provisional) {
    try_to_plan(job, true);
    refuse_clashes(plans_, earlier_outputs_);
  }
  if (!plan.request.failure.empty()) throw Error(plan.request.failure);
  check_shares(plan);
  if (reads_runs(plan)) check_applies(plan.job(), ProfileKind::gcda);
  note_neighbours(plan);
  return plan;
}

/// The members of an archive lie where it does, so no new clash can come of this.
void JobSequence::expand_archives(size_t job, bool lists_all) {
  Plan& plan = plans_[job];
  const Planning& planning = plannings_[job];
  const Selector selector(plan.job());
  selector.list_archives(planning.unexpanded, *planning.reader, lists_all);
  // A failure must leave a plan that is whole, since the report is made from it.
  Plan expanded{plan.request, plan.named, planning.unexpanded};
  selector.select(expanded, *planning.reader);
  io::PlaceFinder places;
  plan_outputs(expanded, places);
  plan.inputs = std::move(expanded.inputs);
  plan.outputs = std::move(expanded.outputs);
  plan.warnings = std::move(expanded.warnings);
}

void JobSequence::add_planning_time(size_t job, Outcome& outcome) const {
  const double seconds = plannings_[job].elapsed_seconds;
  outcome.timings.front().elapsed_seconds += seconds;
  outcome.timings.front().task_seconds += seconds;
  outcome.timings.insert(outcome.timings.begin() + 1, {"plan", seconds, seconds});
  outcome.processor_seconds = processor_seconds_so_far() - plannings_[job].processor_start;
}

void JobSequence::end(size_t job, const Outcome& outcome) {
  const Plan& plan = plans_[job];
  Planning& planning = plannings_[job];
  planning.reader.reset();
  if (!plan.job().dry_run) planning.promises.clear();
  if (plan.job().dry_run && outcome.outputs && !plan.writes_archive())
    planning.promises = files_to_come(*outcome.outputs);
}

}  // namespace profmill
