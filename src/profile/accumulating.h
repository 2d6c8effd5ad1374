// An accumulator adds up the inputs of one output, for one kind of profile. The functions are
// divided among lanes by name. Only one thread works on a lane at a time, so adding takes no locks.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "elf/binaries.h"
#include "io/input_stream.h"
#include "ledger/account.h"
#include "names/name_table.h"
#include "profmill/error.h"
#include "profmill/job.h"

namespace profmill {

struct AccumulatorSetup {
  std::shared_ptr<NameTable> names;
  const Reading& reading;
  size_t lanes = 1;
  bool has_one_input = false;
  /// Adds up a function only within each source, as `--share` needs.
  bool sources_apart = false;
  /// Takes an empty file as a profile without functions, where it would be an error.
  bool accept_empty = false;
  /// `order_may_matter` will be asked.
  bool watches_order = false;
  /// Null if there are none.
  const elf::Binaries* binaries = nullptr;
  /// Any other input is a bad one.
  bool takes_only_recordings = false;
  /// Leaves out, with a warning, a correlated profile whose binary is not given.
  bool skips_uncorrelated = false;
  /// Leaves out, with a warning, data that cannot be searched for names.
  bool drops_opaque_data = false;
  /// Limits on temporal traces: how many there are, and how many functions each has.
  uint64_t most_traces = max_count;
  uint64_t longest_trace = max_count;
  /// Chooses among the files that an input itself lists, by their paths. Empty if all are wanted.
  std::function<bool(const std::string&)> is_chosen;
};

/// For an input that is from another build than the earlier ones, and so is a bad input.
class Misfit : public Error {
 public:
  using Error::Error;
};

/// Adding the sum of a shard's inputs can give another result than adding those inputs one by one.
/// This is a function for which it may have; job/state/parts.h says what becomes of it.
struct InexactFunction {
  /// A hash of its name and context. It means nothing outside its name table.
  uint64_t key = 0;
  /// The position of the first of the shard's inputs that has it.
  uint32_t first_input = 0;
};

class InexactFinder {
 public:
  /// Calls `add`, which must add a function of the sum, and its incidents, to what the earlier
  /// inputs gave. `known` is the account of that, or null if they did not have the function.
  template <class Add>
  void watch(uint64_t key, const Account& of_sum, Account* known, const Add& add) {
    watched_.push_back({key, of_sum.first_input});
    if (known == nullptr) return add();
    Incidents& incidents = known->incidents;
    const uint64_t expected = incidents.conflicts.records + of_sum.incidents.conflicts.records;
    add();
    // The flag stays, since what later shards add is then measured against a doubtful function.
    incidents.order_matters |= incidents.conflicts.records != expected;
    if (incidents.order_matters) keys_.insert(key);
  }

  /// Functions are redone by key, so this includes those that only share the key of an inexact one,
  /// as the same function of another source does.
  std::vector<InexactFunction> result() && {
    std::erase_if(watched_, [&](const InexactFunction& one) { return !keys_.contains(one.key); });
    return std::move(watched_);
  }

 private:
  std::vector<InexactFunction> watched_;
  std::unordered_set<uint64_t> keys_;
};

/// The verbs are those of the task graph, which says when each may be called.
template <class Accumulator, class Profile>
concept IsAccumulator = std::constructible_from<Accumulator, const AccumulatorSetup&> &&
                        requires(Accumulator accumulator, Accumulator::Loaded input,
                                 Accumulator::Header header, io::InputStream& stream, Profile sum,
                                 Warnings& warnings, std::function<bool(uint64_t)> is_wanted) {
                          // Reads a whole input. Throws Error, without the path, if anything in it
                          // is bad.
                          {
                            accumulator.load(stream, Origin(), warnings)
                          } -> std::same_as<decltype(input)>;
                          // Throws Error or Misfit if it does not mix with the earlier inputs.
                          // Returns whether it must be folded.
                          { accumulator.admit(input, std::string()) } -> std::same_as<bool>;
                          accumulator.fold(input, size_t());
                          // Whether the inputs that have been folded could give other functions in
                          // another order, now or when a pass joins functions. Thread-safe.
                          { accumulator.order_may_matter() } -> std::same_as<bool>;
                          // Leaves the functions hottest first.
                          { std::move(accumulator).finish(warnings) } -> std::same_as<Profile>;
                          // The input's names, in no order and perhaps repeated.
                          { Accumulator::names_in(input) } -> std::same_as<std::vector<NameId>>;
                          // The same for just its top-level functions.
                          { Accumulator::functions_in(input) } -> std::same_as<std::vector<NameId>>;
                          { input.size } -> std::convertible_to<InputSize>;

                          // For a join. A header is all that `admit` looks at. `load_sum` makes an
                          // input that is admitted as the one with that header was, and that adds a
                          // shard's sum or nothing. `select` leaves only the functions with the
                          // wanted keys to be folded.
                          { Accumulator::header_of(input) } -> std::same_as<decltype(header)>;
                          {
                            accumulator.load_sum(header, sum, Origin())
                          } -> std::same_as<decltype(input)>;
                          Accumulator::select(input, is_wanted);
                          {
                            input.inexact_by_lane
                          } -> std::convertible_to<std::vector<std::vector<InexactFunction>>>;
                        };

}  // namespace profmill
