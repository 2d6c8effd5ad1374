#include "job/task_graph.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <random>
#include <thread>

#include <gmock/gmock.h>

#include "util/threads.h"

namespace profmill {
namespace {

struct Schedule : GraphShape {
  std::vector<NextInput> inputs;
};

/// Checks each call against what `Stages` promises. Every seventh input is not to be folded.
class CheckedStages : public Stages {
 public:
  explicit CheckedStages(const Schedule& schedule)
      : schedule_(schedule), inputs_(schedule.inputs.size()), folded_(schedule.lanes) {}

  std::optional<size_t> failing_input;
  std::vector<size_t> finished;
  size_t most_in_flight = 0;

  std::optional<NextInput> next() override {
    const auto lock = enter();
    EXPECT_EQ(described_++, fetched_);
    return fetched_ < inputs_.size() ? std::optional(schedule_.inputs[fetched_]) : std::nullopt;
  }

  void fetch(size_t input) override {
    const auto lock = enter();
    EXPECT_EQ(input, fetched_++);
    cost_in_flight_ += schedule_.inputs[input].cost;
    most_in_flight = std::max(most_in_flight, ++in_flight_);
    EXPECT_TRUE(in_flight_ == 1 || cost_in_flight_ <= schedule_.max_cost_in_flight);
  }

  void load(size_t input) override {
    const auto lock = enter();
    if (input == failing_input) throw std::runtime_error("failed");
    EXPECT_LT(input, fetched_);
    inputs_[input].is_loaded = true;
  }

  bool admit(size_t input) override {
    const auto lock = enter();
    EXPECT_TRUE(inputs_[input].is_loaded);
    for (size_t earlier = 0; earlier < input; ++earlier)
      EXPECT_TRUE(inputs_[earlier].is_admitted || output_of(earlier) != output_of(input));
    inputs_[input].is_admitted = true;
    if (is_folded(input)) admitted_.push_back(input);
    return is_folded(input);
  }

  void fold(size_t input, size_t lane) override {
    const auto lock = enter();
    EXPECT_EQ(input, admitted_.at(folded_[lane]++));
    ++inputs_[input].folds;
  }

  void release(size_t input) override {
    const auto lock = enter();
    EXPECT_EQ(inputs_[input].folds, is_folded(input) ? schedule_.lanes : 0);
    EXPECT_FALSE(std::exchange(inputs_[input].is_released, true));
    --in_flight_;
    cost_in_flight_ -= schedule_.inputs[input].cost;
  }

  void finish(size_t output) override {
    const auto lock = enter();
    for (size_t input = 0; input < inputs_.size(); ++input)
      EXPECT_TRUE(inputs_[input].is_released || output_of(input) != output);
    finished.push_back(output);
  }

 private:
  struct InputState {
    bool is_loaded = false;
    bool is_admitted = false;
    size_t folds = 0;
    bool is_released = false;
  };

  /// Yielding lets the threads overtake each other, even on one core.
  std::unique_lock<std::mutex> enter() {
    std::this_thread::yield();
    return std::unique_lock(mutex_);
  }

  static bool is_folded(size_t input) { return input % 7 != 0; }
  size_t output_of(size_t input) const { return schedule_.inputs[input].output; }

  const Schedule& schedule_;
  std::mutex mutex_;
  std::vector<InputState> inputs_;
  std::vector<size_t> admitted_;
  std::vector<size_t> folded_;
  size_t described_ = 0;
  size_t fetched_ = 0;
  size_t in_flight_ = 0;
  uint64_t cost_in_flight_ = 0;
};

Schedule random_schedule(uint64_t seed, uint64_t max_cost) {
  std::mt19937_64 random(seed);
  Schedule schedule{{.outputs = 5, .lanes = 1 + random() % 9, .max_cost_in_flight = max_cost}};
  for (int i = 0; i < 300; ++i)
    schedule.inputs.push_back({random() % schedule.outputs, 1 + random() % 100});
  for (size_t output = 0; output < schedule.outputs; ++output)
    schedule.inputs.push_back({.output = output, .cost = 1, .is_last = true});
  return schedule;
}

TEST(TaskGraph, KeepsItsOrderAndItsBoundOnAnyNumberOfThreads) {
  for (const size_t threads : {1U, 3U, 32U}) {
    for (const uint64_t max_cost : {0U, 250U, 100'000U}) {
      const Schedule schedule = random_schedule(threads + max_cost, max_cost);
      CheckedStages stages(schedule);
      with_threads(threads, [&] { run_graph(schedule, stages); });
      EXPECT_THAT(stages.finished, testing::UnorderedElementsAre(0, 1, 2, 3, 4));
      EXPECT_LE(stages.most_in_flight, max_cost == 0 ? 1 : 4 * threads);
    }
  }
}

TEST(TaskGraph, AnExceptionReachesTheCallerAndItsOutputIsNotFinished) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Schedule schedule = random_schedule(seed, 1000);
    const size_t input = 29 * seed;
    CheckedStages stages(schedule);
    stages.failing_input = input;
    EXPECT_THROW(with_threads(16, [&] { run_graph(schedule, stages); }), std::runtime_error);
    EXPECT_THAT(stages.finished, testing::Not(testing::Contains(schedule.inputs[input].output)));
  }
}

}  // namespace
}  // namespace profmill
