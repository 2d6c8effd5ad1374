#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "perf/step_sum.h"
#include "profile/accumulating.h"
#include "profmill/warning.h"
#include "sample/model/function_set.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// See profile/accumulating.h.
class Accumulator {
 public:
  struct Header {
    Properties properties;
    bool has_functions = false;
    std::optional<perf::RecordingTotals> recording;
  };

  /// One input, ready to be folded in.
  struct Loaded {
    Profile profile;
    Origin origin;
    /// Per lane, indexes into the functions.
    std::vector<std::vector<size_t>> functions_by_lane;
    bool has_functions = false;
    /// Only for a sum: per lane, the functions that were inexact.
    std::vector<std::vector<InexactFunction>> inexact_by_lane;
    InputSize size;
    /// Only for a recording: its steps per lane, and the symbols that they lie in.
    std::vector<std::vector<perf::BinarySteps>> steps_by_lane;
    std::vector<NameId> sampled_symbols;
  };

  explicit Accumulator(const AccumulatorSetup& setup);

  Loaded load(io::InputStream& stream, const Origin& origin, Warnings& warnings);
  bool admit(Loaded& input, const std::string& path);
  void fold(Loaded& input, size_t lane);
  bool order_may_matter() const { return order_may_matter_; }
  Profile finish(Warnings& warnings) &&;

  static std::vector<NameId> names_in(const Loaded& input);
  static std::vector<NameId> functions_in(const Loaded& input);
  static Header header_of(const Loaded& input);
  Loaded load_sum(const Header& header, Profile sum, const Origin& origin) const;
  static void select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted);

 private:
  struct Lane {
    /// By source, or all under 0.
    std::map<uint32_t, FunctionSet> functions;
    std::unordered_set<NameId> symbols;
  };

  struct Example {
    size_t inputs = 0;
    std::string path;
  };

  Loaded load_recording(io::InputStream& stream, const Origin& origin, Warnings& warnings) const;
  FunctionSet& set_for(size_t lane, uint32_t source);
  Loaded divide(Profile profile, const Origin& origin) const;
  void join_properties(const Loaded& input, const std::string& path);
  void fold_sum(Loaded& input, size_t lane);

  AccumulatorSetup setup_;
  Profile result_;
  /// None for a single input, which becomes the result as it is.
  std::vector<Lane> lanes_;
  perf::StepSum steps_;
  size_t admitted_ = 0;
  /// The first input that had functions, which decides whether there are contexts and probes.
  std::string first_path_;
  /// The inputs with and without the flag for flow-sensitive discriminators.
  Example flagged_;
  Example unflagged_;
  std::atomic<bool> order_may_matter_ = false;
};

}  // namespace profmill::sample
