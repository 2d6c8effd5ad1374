#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "profile/inexact.h"
#include "profmill/warning.h"
#include "sample/function_set.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Merges many profiles into one. Each shard owns some of the functions, so shards need no locks.
class Accumulator {
 public:
  /// What `admit` needs to know of an input.
  struct Header {
    Properties properties;
    bool has_functions = false;
  };

  /// One input, ready to be folded in.
  struct Part {
    Profile profile;
    Origin origin;
    /// Per shard, indexes into the functions.
    std::vector<std::vector<size_t>> functions_by_shard;
    bool has_functions = false;
    /// Only for a sum: per shard, the functions that were inexact.
    std::vector<std::vector<InexactFunction>> inexact_by_shard;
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

  static Header header_of(const Part& part);

  /// Makes a part that is admitted as the input with this header was, and that adds `sum`: what
  /// another accumulator finished with, or nothing. The accounts of the sum stay. Thread-safe.
  Part prepare_sum(const Header& header, Profile sum, const Origin& origin) const;

  /// Leaves only the functions whose keys are wanted to be folded.
  static void select(Part& part, const std::function<bool(uint64_t)>& is_wanted);

  Profile finish(Warnings& warnings) &&;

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
  Part divide(Profile profile, const Origin& origin) const;
  void join_properties(const Part& part, const std::string& path);
  void fold_sum(Part& part, size_t shard);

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
