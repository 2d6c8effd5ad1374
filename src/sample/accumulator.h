#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "profile/account.h"
#include "sample/function_set.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Merges many profiles into one. Each shard owns some of the functions, so shards need no locks.
class Accumulator {
 public:
  /// One input, ready to be folded in.
  struct Part {
    Profile profile;
    Origin origin;
    /// Per shard, indexes into the functions.
    std::vector<std::vector<size_t>> functions_by_shard;
  };

  /// With no shards it takes a single input, as it is.
  /// With `sources_apart`, a function is added up only within each source.
  Accumulator(std::shared_ptr<NameTable> names, size_t shards, bool sources_apart);

  /// Applies the weight and divides the functions among the shards. Thread-safe.
  Part prepare(Profile profile, const Origin& origin) const;

  /// Call for one input at a time, in order. Throws if it cannot be mixed with the earlier ones.
  /// Returns whether it must be folded.
  bool admit(Part& part, const std::string& path);

  /// Call for each shard after `admit`; within a shard, for one input at a time, in order.
  void fold(Part& part, size_t shard);

  /// Admits and folds, in parallel, what another accumulator finished with. Its accounts stay.
  void add_sum(Profile sum, const std::string& path);

  Profile finish(std::vector<std::string>& warnings) &&;

 private:
  struct Shard {
    /// By source, or all under 0.
    std::map<uint32_t, FunctionSet> functions;
    std::unordered_set<NameId> symbols;
  };

  struct Example {
    size_t inputs = 0;
    std::string path;
  };

  FunctionSet& set_for(size_t shard, uint32_t source);
  void join_properties(const Profile& profile, const std::string& path);

  Profile result_;
  std::vector<Shard> shards_;
  bool sources_apart_;
  size_t admitted_ = 0;
  /// The first input that had functions, which settles whether there are contexts and probes.
  std::string first_path_;
  /// The inputs with and without the flag for flow-sensitive discriminators.
  Example flagged_;
  Example unflagged_;
};

inline std::vector<NameId> distinct_names(const Accumulator::Part& part) {
  return distinct_names(part.profile);
}

}  // namespace profmill::sample
