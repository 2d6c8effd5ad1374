#include "perf/step_sum.h"

#include <algorithm>

#include "util/fail.h"

namespace profmill::perf {

void weigh(Recorded& recorded, const Origin& origin) {
  const auto scale = [&](uint64_t& count) {
    bool saturated = false;
    count = origin.scale ? (*origin.scale)(count, saturated)
                         : saturating_multiply(count, origin.weight, saturated);
  };
  RecordingTotals& totals = recorded.totals;
  uint64_t in_binaries = 0;
  for (BinarySteps& binary : recorded.binaries) {
    binary.source = origin.source_name;
    binary.first_input = origin.position_in_output;
    for (auto& [step, count] : binary.steps) {
      if (step.has_range()) totals.ranges -= std::min(totals.ranges, count);
      scale(count);
      if (step.has_range()) in_binaries = saturating_add(in_binaries, count);
    }
  }
  // Each count is rounded by itself, so the total must be made from them.
  scale(totals.ranges);
  totals.ranges = saturating_add(totals.ranges, in_binaries);
}

std::vector<std::vector<BinarySteps>> StepSum::divide(std::vector<BinarySteps> binaries) const {
  std::vector<std::vector<BinarySteps>> by_lane(lanes_.size());
  for (BinarySteps& binary : binaries) {
    const std::vector<CountedStep> steps = std::exchange(binary.steps, {});
    for (std::vector<BinarySteps>& share : by_lane) share.push_back(binary);
    for (const CountedStep& counted : steps)
      by_lane[counted.step.end / 64 % lanes_.size()].back().steps.push_back(counted);
  }
  return by_lane;
}

void StepSum::admit(const RecordingTotals& theirs, const std::string& path) {
  RecordingTotals& ours = totals_ ? *totals_ : totals_.emplace();
  if (theirs.has_branches && !ours.has_branches) {
    ours.has_branches = theirs.has_branches;
    first_path_ = path;
  } else if (theirs.has_branches && theirs.has_branches != ours.has_branches) {
    fail("{} has branch stacks, but {} has plain samples; such recordings cannot be merged",
         *theirs.has_branches ? path : first_path_, *theirs.has_branches ? first_path_ : path);
  }
  if (theirs.event && !ours.event) {
    ours.event = theirs.event;
    ours.event_name = theirs.event_name;
    first_event_path_ = path;
  } else if (theirs.event && theirs.event != ours.event && !mixes_events_) {
    fail("{} counts the event {}, but {} counts {}; to add them up, name both with --events",
         first_event_path_, ours.event_name, path, theirs.event_name);
  }
  ours.samples = saturating_add(ours.samples, theirs.samples);
  ours.lost_samples = saturating_add(ours.lost_samples, theirs.lost_samples);
  ours.ranges = saturating_add(ours.ranges, theirs.ranges);
  constexpr size_t most_named = 10;
  for (const std::string& file : theirs.files) {
    if (ours.files.size() < most_named) ours.files.insert(file);
  }
}

void StepSum::fold(std::span<const BinarySteps> share, size_t lane) {
  for (const BinarySteps& binary : share) {
    Counts& counts = lanes_[lane]
                         .try_emplace({binary.binary, binary.source}, Counts{binary.first_input})
                         .first->second;
    counts.first_input = std::min(counts.first_input, binary.first_input);
    for (const auto& [step, count] : binary.steps) {
      uint64_t& sum = counts.steps[step];
      sum = saturating_add(sum, count);
    }
  }
}

std::optional<Recorded> StepSum::finish() && {
  if (!totals_) return std::nullopt;
  Recorded recorded{*std::move(totals_)};
  // Every lane has had a share of every binary and source.
  for (const auto& [key, first] : lanes_.front()) {
    BinarySteps& binary =
        recorded.binaries.emplace_back(BinarySteps{key.first, key.second, first.first_input});
    for (Lane& lane : lanes_) {
      for (const auto& [step, count] : std::exchange(lane.at(key).steps, {}))
        binary.steps.push_back({step, count});
    }
  }
  return recorded;
}

}  // namespace profmill::perf
