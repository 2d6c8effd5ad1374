#include "job/task_graph.h"

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include <tbb/concurrent_queue.h>
#include <tbb/flow_graph.h>

#include "util/counts.h"
#include "util/parallel.h"
#include "util/region.h"

namespace profmill {
namespace {

namespace flow = tbb::flow;

struct InFlight {
  NextInput described;
  size_t number = 0;
  /// Its place among the inputs of its output, and among all that are folded.
  size_t position = 0;
  size_t turn = 0;
  std::atomic<size_t> lanes_left;
};

using Ticket = std::shared_ptr<InFlight>;

class TaskGraph {
 public:
  TaskGraph(const GraphShape& shape, Stages& stages)
      : shape_(shape), stages_(stages), outputs_(shape.outputs) {}

  void run() {
    try {
      flow::make_edge(load_, admit_);
      for (size_t lane = 0; lane < shape_.lanes; ++lane) lanes_.emplace_back(*this, lane);
      fetch_.try_put(nullptr);
    } catch (...) {
      // Even making an edge queues a task, and no task may outlive its node.
      graph_.cancel();
      graph_.wait_for_all();
      throw;
    }
    graph_.wait_for_all();
  }

 private:
  struct OutputState {
    size_t fetched = 0;
    size_t admitted = 0;
    /// The last input is counted from the start, so that this is 0 only at the end.
    std::atomic<size_t> unreleased = 1;
  };

  struct Lane {
    Lane(TaskGraph& owner, size_t lane)
        : queue(owner.graph_, [](const Ticket& input) { return input->turn; }),
          fold(owner.graph_, flow::serial,
               [&owner, lane](const Ticket& input) { owner.fold(input, lane); }) {
      flow::make_edge(queue, fold);
    }

    flow::sequencer_node<Ticket> queue;
    flow::function_node<Ticket, flow::continue_msg, flow::rejecting> fold;
  };

  void fetch(const Ticket& released) {
    if (released) {
      --in_flight_;
      cost_in_flight_ -= released->described.cost;
    }
    while (!is_all_fetched_ && in_flight_ < max_in_flight_) {
      if (!next_) next_ = stages_.next();
      is_all_fetched_ = !next_;
      if (!next_ || (in_flight_ > 0 && cost_in_flight_ + next_->cost > shape_.max_cost_in_flight))
        return;
      ++in_flight_;
      cost_in_flight_ += next_->cost;
      OutputState& output = outputs_[next_->output];
      if (!next_->is_last) ++output.unreleased;
      const Ticket input = std::make_shared<InFlight>();
      input->described = *next_;
      next_.reset();
      input->number = fetched_++;
      input->position = output.fetched++;
      input->lanes_left = shape_.lanes;
      stages_.fetch(input->number);
      to_load_.push(input);
      load_.try_put({});
    }
  }

  /// Tasks run newest first, so each takes the oldest waiting input: that is the one that the
  /// others wait for.
  Ticket load() {
    Ticket input;
    to_load_.try_pop(input);
    stages_.load(input->number);
    return input;
  }

  void admit(const Ticket& loaded) {
    const size_t output = loaded->described.output;
    loaded_.emplace(std::pair(output, loaded->position), loaded);
    for (size_t& admitted = outputs_[output].admitted;
         const auto next = loaded_.extract({output, admitted}); ++admitted) {
      const Ticket& input = next.mapped();
      if (stages_.admit(input->number)) {
        input->turn = turns_++;
        for (Lane& lane : lanes_) lane.queue.try_put(input);
      } else {
        release_.try_put(input);
      }
    }
  }

  void fold(const Ticket& input, size_t lane) {
    stages_.fold(input->number, lane);
    if (--input->lanes_left == 0) release_.try_put(input);
  }

  void release(const Ticket& input) {
    stages_.release(input->number);
    const size_t output = input->described.output;
    if (--outputs_[output].unreleased == 0) stages_.finish(output);
    fetch_.try_put(input);
  }

  const GraphShape& shape_;
  Stages& stages_;
  std::vector<OutputState> outputs_;

  // Only `fetch` uses these.
  const size_t max_in_flight_ = shape_.inputs_per_thread * worker_count();
  size_t in_flight_ = 0;
  Uint128 cost_in_flight_ = 0;
  size_t fetched_ = 0;
  std::optional<NextInput> next_;
  bool is_all_fetched_ = false;

  tbb::concurrent_queue<Ticket> to_load_;

  // Only `admit` uses these. The inputs that wait for an earlier one are by output and position.
  std::map<std::pair<size_t, size_t>, Ticket> loaded_;
  size_t turns_ = 0;

  Region region_;
  flow::graph graph_{region_.context};
  flow::function_node<Ticket> fetch_{graph_, flow::serial,
                                     [this](const Ticket& released) { fetch(released); }};
  flow::function_node<flow::continue_msg, Ticket> load_{
      graph_, flow::unlimited, [this](flow::continue_msg) { return load(); }};
  flow::function_node<Ticket> admit_{graph_, flow::serial,
                                     [this](const Ticket& input) { admit(input); }};
  flow::function_node<Ticket> release_{graph_, flow::unlimited,
                                       [this](const Ticket& input) { release(input); }};
  std::deque<Lane> lanes_;
};

}  // namespace

void run_graph(const GraphShape& shape, Stages& stages) {
  TaskGraph(shape, stages).run();
}

}  // namespace profmill
