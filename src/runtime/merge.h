#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "profmill/job.h"
#include "profmill/ledger.h"
#include "runtime/bookkeeper.h"
#include "runtime/job_context.h"
#include "runtime/plan.h"
#include "sample/accumulator.h"

namespace profmill {

/// Takes one output from its inputs to its file. The task graph says when each step may be called.
class Merge {
 public:
  Merge(const JobContext& context, const PlannedOutput& plan, size_t shards, Ledger& ledger);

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

  void make_output(sample::Profile& profile, Bookkeeper& books);
  void stop(Ledger::Status status, std::string reason);

  const JobContext& context_;
  const PlannedOutput& plan_;
  Ledger& ledger_;
  sample::Accumulator accumulator_;
  std::vector<Loaded> inputs_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace profmill
