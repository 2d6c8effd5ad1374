#include "profmill/run.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include "runtime/merge.h"
#include "runtime/output_format.h"
#include "runtime/plan.h"
#include "runtime/task_graph.h"
#include "util/parallel.h"

namespace profmill {
namespace {

class MergeStages : public Stages {
 public:
  explicit MergeStages(Merge& merge) : merge_(merge) {}

  void load(size_t input) override { merge_.load(input); }
  void admit(size_t input) override { merge_.admit(input); }
  void fold(size_t input, size_t shard) override { merge_.fold(input, shard); }
  void release(size_t input) override { merge_.release(input); }
  void finish(size_t /*output*/) override { merge_.finish(); }

 private:
  Merge& merge_;
};

Ledger run_in_arena(const Job& job, StageClock& clock) {
  const StageClock::Timer total(clock, "total");
  const JobContext context{job, NameFilter(job.passes), worker_count(), clock};
  if (job.output) choose_format(job.encoding, *job.output);
  const PlannedOutput output = [&] {
    const StageClock::Timer timer(clock, "plan");
    return plan(job);
  }();

  Schedule schedule{
      .outputs = 1, .shards = context.shards, .max_cost_in_flight = uint64_t{256} << 20};
  for (const PlannedInput& input : output.inputs) schedule.inputs.push_back({0, input.file.size});
  Ledger ledger;
  Merge merge(context, output, ledger);
  MergeStages stages(merge);
  run_graph(schedule, stages);
  return ledger;
}

}  // namespace

Outcome run(const Job& job) {
  const size_t threads =
      job.threads != 0 ? job.threads : static_cast<size_t>(tbb::info::default_concurrency());
  // The arena alone cannot have more threads than there are cores.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  StageClock clock;
  Ledger ledger =
      tbb::task_arena(static_cast<int>(threads)).execute([&] { return run_in_arena(job, clock); });
  return {std::move(ledger), clock.times()};
}

}  // namespace profmill
