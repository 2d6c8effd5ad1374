#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ledger/account.h"
#include "perf/steps.h"

namespace profmill::perf {

/// Applies an input's weight to all its counts, and notes where it came from.
void weigh(Recorded& recorded, const Origin& origin);

/// Adds up the steps of many recordings. Its verbs are those of profile/accumulating.h.
class StepSum {
 public:
  /// Unless `mixes_events`, all recordings must be of one event.
  StepSum(size_t lanes, bool mixes_events) : lanes_(lanes), mixes_events_(mixes_events) {}

  /// Gives each lane its share of the steps.
  std::vector<std::vector<BinarySteps>> divide(std::vector<BinarySteps> binaries) const;

  /// Throws Error if it does not mix with the earlier recordings.
  void admit(const RecordingTotals& theirs, const std::string& path);
  void fold(std::span<const BinarySteps> share, size_t lane);

  /// None if nothing was admitted.
  std::optional<Recorded> finish() &&;

 private:
  struct Counts {
    uint32_t first_input = 0;
    StepCounts steps;
  };
  /// By binary and source.
  using Lane = std::map<std::pair<uint32_t, std::string>, Counts>;

  std::vector<Lane> lanes_;
  bool mixes_events_;
  std::optional<RecordingTotals> totals_;
  /// The first recordings that had samples, and an event.
  std::string first_path_;
  std::string first_event_path_;
};

}  // namespace profmill::perf
