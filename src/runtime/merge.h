#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "profile/name_filter.h"
#include "profmill/job.h"
#include "profmill/ledger.h"
#include "runtime/plan.h"
#include "sample/accumulator.h"
#include "util/stage_clock.h"

namespace profmill {

/// What all outputs of a job share.
struct JobContext {
  const Job& job;
  NameFilter filter;
  size_t shards = 1;
  StageClock& clock;
};

/// Takes one output from its inputs to its file. The task graph says when each step may be called.
class Merge {
 public:
  Merge(const JobContext& context, const PlannedOutput& plan, Ledger& ledger);

  void load(size_t input);
  void admit(size_t input);
  void fold(size_t input, size_t shard);
  void release(size_t input);
  void finish();

 private:
  struct Loaded {
    Origin origin;
    std::optional<sample::Accumulator::Part> part;
    std::vector<std::string> warnings;
    std::string error;
  };

  void stop(Ledger::Status status, std::string reason);

  const JobContext& context_;
  const PlannedOutput& plan_;
  Ledger& ledger_;
  sample::Accumulator accumulator_;
  std::vector<Loaded> inputs_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace profmill
