// Puts the inputs of many merges on the task graph, which knows them only by number.

#include <algorithm>

#include "runtime/merge.h"
#include "runtime/task_graph.h"
#include "util/machine.h"
#include "util/parallel.h"

namespace profmill {
namespace {

/// The rest is for the results, whose size cannot be known ahead.
uint64_t default_memory_for_inputs() {
  constexpr uint64_t per_thread = uint64_t{512} << 20;
  return std::min(this_machine().memory / 4, per_thread * worker_count());
}

class Runner : public Stages {
 public:
  Runner(const JobContext& context, std::span<OutputTask> tasks, const Merge::Factory& make_merge)
      : context_(context), tasks_(tasks), make_merge_(make_merge), merges_(tasks.size()) {
    for (size_t task = 0; task < tasks.size(); ++task) {
      for (size_t i = 0; !tasks[task].is_finished && i < tasks[task].inputs.size(); ++i)
        inputs_.push_back({task, i});
    }
    // Output by output keeps the fewest results in memory, but an archive can only be read in
    // order.
    if (std::ranges::any_of(inputs_,
                            [&](const Input& in) { return file_of(in).member.has_value(); }))
      std::ranges::sort(inputs_, {}, [&](const Input& input) { return &file_of(input); });
  }

  Schedule schedule() const {
    Schedule work{
        .outputs = tasks_.size(),
        .shards = shards_,
        .max_cost_in_flight = context_.job.max_memory.value_or(default_memory_for_inputs())};
    for (const Input& input : inputs_) {
      const io::FoundFile& file = file_of(input);
      if (must_open(input)) context_.reader.reserve(file);
      work.inputs.push_back({input.task, file.plain_size});
      context_.progress.total_bytes += file.size;
    }
    context_.progress.total_inputs += inputs_.size();
    return work;
  }

  void fetch(size_t number) override {
    Input& input = inputs_[number];
    if (input.position == 0)
      merges_[input.task] = make_merge_({context_, tasks_[input.task], shards_});
    if (!must_open(input)) return;
    std::optional<StageClock::Timer> timer;
    if (file_of(input).member) timer.emplace(context_.clock, "extract");
    input.fetched = context_.reader.fetch(file_of(input));
  }

  void load(size_t number) override {
    Input& input = inputs_[number];
    merges_[input.task]->load(input.position, input.fetched.get());
    input.fetched.reset();
  }

  bool admit(size_t number) override {
    return merges_[inputs_[number].task]->admit(inputs_[number].position);
  }

  void fold(size_t number, size_t shard) override {
    const StageClock::Timer timer(context_.clock, "fold");
    merges_[inputs_[number].task]->fold(inputs_[number].position, shard);
  }

  void release(size_t number) override {
    merges_[inputs_[number].task]->release(inputs_[number].position);
    ++context_.progress.inputs;
    context_.progress.bytes += file_of(inputs_[number]).size;
  }

  void finish(size_t task) override {
    merges_[task]->finish();
    tasks_[task].is_finished = true;
    merges_[task].reset();
  }

 private:
  struct Input {
    size_t task = 0;
    size_t position = 0;
    std::unique_ptr<io::FetchedInput> fetched;
  };

  const io::FoundFile& file_of(const Input& input) const {
    return tasks_[input.task].inputs[input.position]->file;
  }

  bool must_open(const Input& input) const {
    return tasks_[input.task].was_read_by_shard[input.position] == 0;
  }

  const JobContext& context_;
  std::span<OutputTask> tasks_;
  const Merge::Factory& make_merge_;
  /// More than there are threads, so that one shard that falls behind does not idle a thread.
  size_t shards_ = 2 * worker_count();
  /// Each exists only from its first input to its file, so memory follows the outputs in flight.
  std::vector<std::unique_ptr<Merge>> merges_;
  std::vector<Input> inputs_;
};

}  // namespace

void run_merges(const JobContext& context, std::span<OutputTask> tasks,
                const Merge::Factory& make_merge) {
  Runner runner(context, tasks, make_merge);
  run_graph(runner.schedule(), runner);
}

}  // namespace profmill
