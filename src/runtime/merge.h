#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "profmill/ledger.h"
#include "runtime/job_context.h"
#include "runtime/kinds.h"
#include "runtime/plan.h"

namespace profmill {

/// Takes one output from its inputs to its file. The task graph says when each step may be called.
class Merge {
 public:
  /// The ledger must list the inputs already.
  Merge(const JobContext& context, const PlannedOutput& plan, size_t shards, Ledger& ledger);

  void load(size_t input);
  /// Returns whether there is anything to fold.
  bool admit(size_t input);
  void fold(size_t input, size_t shard);
  void release(size_t input);
  void finish();

 private:
  struct Loaded {
    Origin origin;
    std::optional<AnyAccumulator::Part> part;
    Codec codec = Codec::none;
    std::vector<NameId> names;
    std::vector<std::string> warnings;
    std::string error;
  };

  bool is_newer(size_t input, size_t than) const;
  void stop(std::string reason);

  const JobContext& context_;
  const PlannedOutput& plan_;
  Ledger& ledger_;
  AnyAccumulator accumulator_;
  std::vector<Loaded> inputs_;
  /// The last valid input so far, and its names, for matching renamed functions.
  std::optional<size_t> latest_;
  std::vector<NameId> latest_names_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace profmill
