// The one graph that every job runs on. It knows inputs and outputs only by number.
//
//      +-------------------------------------------------+
//      v                          +-> fold lane 0 -+     |
//    fetch ---> load ---> admit --+-> fold lane 1 -+-> release --> finish
//                                 +-> ...         -+
//
// Fetching pauses while too many inputs are in flight, and `Stages` says how each node is called.
// Each lane folds inputs in their order, so the result does not depend on timing. Lanes run beside
// each other, and beside the loading of later inputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace profmill {

struct GraphShape {
  size_t outputs = 0;
  size_t lanes = 1;
  /// Enough to keep every thread busy while one input is slow, and few enough to bound memory.
  size_t inputs_per_thread = 4;
  /// One input is always let through, whatever it costs.
  uint64_t max_cost_in_flight = 0;
};

struct NextInput {
  size_t output = 0;
  /// Roughly the bytes that it takes while in flight.
  uint64_t cost = 0;
  /// Its output is to be finished after it.
  bool is_last = false;
};

class Stages {
 public:
  virtual ~Stages() = default;

  /// These two take turns, one call at a time, so they can read what only comes in sequence. `next`
  /// describes the input that is to be fetched next, or says that there are no more.
  virtual std::optional<NextInput> next() = 0;
  virtual void fetch(size_t input) = 0;
  virtual void load(size_t input) = 0;
  /// One call at a time; for each output, in the order of its inputs. Returns whether to fold.
  virtual bool admit(size_t input) = 0;
  /// One call at a time per lane, in the order of `admit`.
  virtual void fold(size_t input, size_t lane) = 0;
  virtual void release(size_t input) = 0;
  virtual void finish(size_t output) = 0;
};

/// Returns when all inputs are released and their outputs finished. If a stage throws, the stages
/// that are running go on to their end, no further one starts, and the exception is rethrown.
void run_graph(const GraphShape& shape, Stages& stages);

}  // namespace profmill
