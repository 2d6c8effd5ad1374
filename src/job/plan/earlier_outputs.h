#pragma once

#include <map>
#include <set>
#include <string>

#include "job/plan/plan.h"

namespace profmill {

/// Tells the outputs of earlier runs from the files among which they lie. There are two proofs: a
/// batch's state lists its outputs, and an output that is written among inputs carries a mark.
class EarlierOutputs {
 public:
  /// Whether an earlier run of the plan's job wrote the file at `place`.
  bool contains(const Plan& plan, const io::Place& place);

 private:
  /// The real paths that a batch's state lists, by output folder. Each is read on first use.
  std::map<std::string, std::set<std::string>> listed_;
};

}  // namespace profmill
