#include "profmill/run.h"

#include "runtime/job_context.h"
#include "runtime/merge.h"
#include "runtime/plan.h"
#include "runtime/task_graph.h"
#include "util/parallel.h"
#include "util/threads.h"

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
  const JobContext context(job, clock);
  const PlannedOutput output = [&] {
    const StageClock::Timer timer(clock, "plan");
    return plan(job);
  }();

  Schedule schedule{
      .outputs = 1, .shards = worker_count(), .max_cost_in_flight = uint64_t{256} << 20};
  for (const PlannedInput& input : output.inputs) schedule.inputs.push_back({0, input.file.size});
  Ledger ledger;
  Merge merge(context, output, schedule.shards, ledger);
  MergeStages stages(merge);
  run_graph(schedule, stages);
  if (ledger.status != Ledger::Status::failed) {
    std::ranges::move(context.filter.unmatched_warnings(), std::back_inserter(ledger.warnings));
  }
  return ledger;
}

}  // namespace

Outcome run(const Job& job) {
  StageClock clock;
  Ledger ledger;
  with_threads(job.threads, [&] { ledger = run_in_arena(job, clock); });
  return {std::move(ledger), clock.times()};
}

}  // namespace profmill
