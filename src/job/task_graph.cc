#include "job/task_graph.h"

#include <atomic>
#include <deque>
#include <optional>

#include <tbb/flow_graph.h>

#include "util/counts.h"
#include "util/parallel.h"
#include "util/region.h"

namespace profmill {
namespace {

namespace flow = tbb::flow;

struct Turn {
  size_t number = 0;
  size_t input = 0;
};

/// Enough to keep every thread busy while one input is slow, and few enough to bound memory.
constexpr size_t inputs_in_flight_per_thread = 4;

class TaskGraph {
 public:
  TaskGraph(const Schedule& schedule, Stages& stages)
      : schedule_(schedule),
        stages_(stages),
        inputs_(schedule.inputs.size()),
        outputs_(schedule.outputs) {
    for (size_t input = 0; input < inputs_.size(); ++input) {
      inputs_[input].lanes_left = schedule.lanes;
      output_of(input).inputs.push_back(input);
      ++output_of(input).inputs_left;
    }
  }

  void run() {
    try {
      flow::make_edge(fetch_, load_);
      flow::make_edge(load_, admit_);
      for (size_t lane = 0; lane < schedule_.lanes; ++lane) lanes_.emplace_back(*this, lane);
      dispatch_.try_put(std::nullopt);
    } catch (...) {
      // Even making an edge queues a task, and no task may outlive its node.
      graph_.cancel();
      graph_.wait_for_all();
      throw;
    }
    graph_.wait_for_all();
  }

 private:
  struct InputState {
    bool loaded = false;
    std::atomic<size_t> lanes_left;
  };

  struct OutputState {
    std::vector<size_t> inputs;
    size_t admitted = 0;
    std::atomic<size_t> inputs_left;
  };

  struct Lane {
    Lane(TaskGraph& owner, size_t lane)
        : queue(owner.graph_, [](const Turn& turn) { return turn.number; }),
          fold(owner.graph_, flow::serial,
               [&owner, lane](const Turn& turn) { owner.fold(turn.input, lane); }) {
      flow::make_edge(queue, fold);
    }

    flow::sequencer_node<Turn> queue;
    flow::function_node<Turn, flow::continue_msg, flow::rejecting> fold;
  };

  OutputState& output_of(size_t input) { return outputs_[schedule_.inputs[input].output]; }

  void dispatch(std::optional<size_t> done) {
    if (done) {
      --in_flight_;
      cost_in_flight_ -= schedule_.inputs[*done].cost;
    }
    for (; dispatched_ < inputs_.size(); ++dispatched_) {
      const Uint128 cost = cost_in_flight_ + schedule_.inputs[dispatched_].cost;
      if (in_flight_ > 0 && (in_flight_ == max_in_flight_ || cost > schedule_.max_cost_in_flight))
        return;
      ++in_flight_;
      cost_in_flight_ = cost;
      fetch_.try_put({});
    }
  }

  /// Tasks run newest first, so each takes the oldest waiting input: that is the one that the
  /// others wait for.
  size_t load() {
    const size_t input = next_to_load_++;
    stages_.load(input);
    return input;
  }

  void admit(size_t loaded) {
    inputs_[loaded].loaded = true;
    OutputState& output = output_of(loaded);
    while (output.admitted < output.inputs.size() &&
           inputs_[output.inputs[output.admitted]].loaded) {
      const size_t input = output.inputs[output.admitted++];
      if (stages_.admit(input)) {
        for (Lane& lane : lanes_) lane.queue.try_put({turns_, input});
        ++turns_;
      } else {
        release_.try_put(input);
      }
    }
  }

  void fold(size_t input, size_t lane) {
    stages_.fold(input, lane);
    if (--inputs_[input].lanes_left == 0) release_.try_put(input);
  }

  void release(size_t input) {
    stages_.release(input);
    if (--output_of(input).inputs_left == 0) stages_.finish(schedule_.inputs[input].output);
    dispatch_.try_put(input);
  }

  const Schedule& schedule_;
  Stages& stages_;
  std::vector<InputState> inputs_;
  std::vector<OutputState> outputs_;

  const size_t max_in_flight_ = inputs_in_flight_per_thread * worker_count();
  size_t in_flight_ = 0;
  Uint128 cost_in_flight_ = 0;
  size_t dispatched_ = 0;
  size_t next_to_fetch_ = 0;
  std::atomic<size_t> next_to_load_ = 0;
  size_t turns_ = 0;

  Region region_;
  flow::graph graph_{region_.context};
  flow::function_node<std::optional<size_t>> dispatch_{
      graph_, flow::serial, [this](std::optional<size_t> done) { dispatch(done); }};
  flow::function_node<flow::continue_msg> fetch_{
      graph_, flow::serial, [this](flow::continue_msg) { stages_.fetch(next_to_fetch_++); }};
  flow::function_node<flow::continue_msg, size_t> load_{
      graph_, flow::unlimited, [this](flow::continue_msg) { return load(); }};
  flow::function_node<size_t> admit_{graph_, flow::serial, [this](size_t input) { admit(input); }};
  flow::function_node<size_t> release_{graph_, flow::unlimited,
                                       [this](size_t input) { release(input); }};
  std::deque<Lane> lanes_;
};

}  // namespace

void run_graph(const Schedule& schedule, Stages& stages) {
  TaskGraph(schedule, stages).run();
}

}  // namespace profmill
