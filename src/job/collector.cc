#include "job/collector.h"

#include <algorithm>
#include <atomic>

#include "job/context.h"
#include "job/gates.h"
#include "util/fail.h"
#include "util/machine.h"

namespace profmill {
namespace {

class InputStages : public Stages {
 public:
  using Start = std::function<std::unique_ptr<Collector>(OutputTask&)>;
  using Finish = std::function<void(Collector&, OutputTask&)>;

  InputStages(const JobContext& context, std::span<OutputTask> tasks, const Start& start,
              const Finish& finish)
      : context_(context),
        job_(context.job),
        start_(start),
        finish_(finish),
        outputs_(tasks.size()) {
    for (size_t i = 0; OutputTask& task : tasks) {
      Output& output = outputs_[i++];
      output.task = &task;
      for (size_t position = 0; !task.is_finished && position < task.inputs.size(); ++position)
        inputs_.push_back({&output, position});
    }
    // Output by output keeps the fewest results in memory. But an archive that must be read again
    // is read fastest in its own order, and outputs of one input each can take any.
    const auto order = [&](const Input& input) {
      return context.reader.rereading_order(input.file());
    };
    if (job_.batch && !context.plan.has_groups && !std::ranges::is_sorted(inputs_, {}, order))
      std::ranges::stable_sort(inputs_, {}, order);
    for (const Input& input : inputs_) {
      if (input.must_open()) context_.reader.reserve(input.file());
      context_.progress.total_bytes += input.file().size;
    }
    context_.progress.total_inputs += inputs_.size();
  }

  std::optional<NextInput> next() override {
    if (described_ == inputs_.size()) return std::nullopt;
    const Input& input = inputs_[described_++];
    return NextInput{.output = static_cast<size_t>(input.output - outputs_.data()),
                     .cost = input.file().plain_size,
                     .is_last = input.position + 1 == input.output->task->inputs.size()};
  }

  void fetch(size_t number) override {
    context_.check_cancelled();
    Input& input = inputs_[number];
    if (input.position == 0) input.output->collector = start_(*input.output->task);
    if (!input.must_open()) return;
    std::optional<StageClock::Timer> timer;
    if (input.file().member) timer.emplace(context_.clock, "extract");
    input.fetched = context_.reader.fetch(input.file());
  }

  void load(size_t number) override {
    auto& [output, position, fetched] = inputs_[number];
    const std::unique_ptr<io::FetchedInput> file = std::move(fetched);
    if (output->has_stopped) return;
    const StageClock::Timer timer(context_.clock, file ? "load" : "join");
    if (file) {
      const bool needs_digest = !job_.dry_run && (job_.batch || job_.sharding);
      InputNotes& notes = output->task->notes[position];
      notes = {.normal_total = notes.normal_total};
      try {
        io::Decoded decoded = file->open(needs_digest);
        output->collector->load(position, decoded, notes.warnings);
      } catch (const Error& error) {
        notes.reject(error, context_.redaction);
      }
      if (needs_digest) notes.digest = file->digest();
    }
    output->collector->load_stored(position);
  }

  bool admit(size_t number) override {
    auto& [output, position, fetched] = inputs_[number];
    if (output->has_stopped) return false;
    InputNotes& notes = output->task->notes[position];
    Ledger& ledger = output->task->ledger;
    InputRecord& record = ledger.inputs[position];
    const std::string path = io::shown_input(record.path);
    record.size = notes.size;
    if (notes.error.empty()) {
      for (const Warning& warning : notes.warnings)
        ledger.warnings.emplace_back(warning).file = path;
      try {
        const bool must_fold = output->collector->admit(position, path);
        record.status = InputRecord::Status::ok;
        return must_fold;
      } catch (const Misfit& misfit) {
        notes.reject(misfit, context_.redaction);
      } catch (const Error& mismatch) {
        // Neither of two inputs that do not mix is the bad one, so no failure mode skips this.
        output->stop(mismatch.what());
        return false;
      }
    }
    record.status = InputRecord::Status::invalid;
    record.error = notes.error;
    record.is_empty = notes.is_empty;
    // Whether an empty file is excused depends on the other inputs.
    if (!job_.failures.skips_invalid() && !notes.is_empty) output->stop(failure_of(record));
    return false;
  }

  void fold(size_t number, size_t lane) override {
    const StageClock::Timer timer(context_.clock, "fold");
    inputs_[number].output->collector->fold(inputs_[number].position, lane);
  }

  void release(size_t number) override {
    const Input& input = inputs_[number];
    input.output->collector->release(input.position);
    ++context_.progress.inputs;
    context_.progress.bytes += input.file().size;
  }

  void finish(size_t number) override {
    Output& output = outputs_[number];
    Ledger& ledger = output.task->ledger;
    excuse_empty_inputs(ledger, job_.failures);
    // The limits are on all of a merge's inputs, so for a shard they wait for the join.
    if (!output.has_stopped && (!job_.is_shard() || job_.batch)) {
      const auto fatal = std::ranges::find_if(ledger.inputs, [&](const InputRecord& input) {
        return input.is_empty && !input.is_excused && !job_.failures.skips_invalid();
      });
      if (fatal != ledger.inputs.end()) {
        output.stop(failure_of(*fatal));
      } else if (std::optional<std::string> complaint = check_inputs(ledger, job_.failures)) {
        output.stop(*std::move(complaint));
      }
    }
    if (!output.has_stopped && ledger.count(InputRecord::Status::ok) > 0)
      finish_(*output.collector, *output.task);
    output.task->is_finished = true;
    output.collector.reset();
  }

 private:
  struct Output {
    OutputTask* task = nullptr;
    /// It exists only from the first input to the file, so memory follows the outputs in flight.
    std::unique_ptr<Collector> collector;
    std::atomic<bool> has_stopped = false;

    void stop(std::string reason) {
      has_stopped = true;
      task->ledger.stop(Ledger::Status::failed, std::move(reason));
    }
  };

  struct Input {
    Output* output = nullptr;
    size_t position = 0;
    std::unique_ptr<io::FetchedInput> fetched;

    const io::FoundFile& file() const { return output->task->inputs[position]->file; }
    bool must_open() const { return output->task->is_read_already[position] == 0; }
  };

  const JobContext& context_;
  const Job& job_;
  const Start& start_;
  const Finish& finish_;
  std::vector<Output> outputs_;
  std::vector<Input> inputs_;
  size_t described_ = 0;
};

}  // namespace

GraphShape shape_for(const Job& job, size_t outputs) {
  // The rest of the memory is for the results, whose size cannot be known ahead.
  constexpr uint64_t per_thread = uint64_t{512} << 20;
  return {.outputs = outputs,
          .lanes = lane_count(),
          .max_cost_in_flight = job.max_memory.value_or(
              std::min(this_machine().memory / 4, per_thread * worker_count()))};
}

void collect_inputs(const JobContext& context, std::span<OutputTask> tasks,
                    const InputStages::Start& start, const InputStages::Finish& finish) {
  InputStages stages(context, tasks, start, finish);
  run_graph(shape_for(context.job, tasks.size()), stages);
}

}  // namespace profmill
