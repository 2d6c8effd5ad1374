// What the shards of a merge leave for the join, and how it stands in for their inputs.
//
// The join is the ordinary merge of all inputs. For each input, a part has what reading it found:
// its error, its warnings and its header. These pass through the same checks as on one machine, so
// the report is the same. The counts of all of a shard's inputs come with one of them, as one sum.
//
// Adding a sum usually gives what adding its inputs one by one would. It does not where the order
// matters. Say shard 0 has `f` with checksum A, and shard 1 has it with B and then A. Shard 1 keeps
// B and drops A, where one machine keeps both A's. The merge notices such functions. The join then
// merges once more, and takes just those functions from that shard's inputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "runtime/profile_merge.h"

namespace profmill {

/// Writes the part of the job's own shard. `sum` is none if it has no valid input.
void write_part_of_merge(const JobContext& context, const OutputTask& task, std::optional<Sum> sum);

/// Inputs are known by their position in the whole merge.
class Parts {
 public:
  /// Throws Error if a part is missing, damaged or stale.
  Parts(const JobContext& context, Warnings& warnings);

  /// Fills in the notes of the inputs that shards have read, and marks those that need no opening.
  void prepare(OutputTask& task) const;

  const std::shared_ptr<NameTable>& names() const { return names_; }

  /// Null for a bad input, and for one that no shard has read.
  const AnyAccumulator::Header* header(size_t input) const;

  /// The shard's sum, if it comes with this input. `origins` are those of all inputs. Thread-safe.
  std::optional<Sum> sum_with(size_t input, std::span<const Origin> origins) const;

  /// Whether a function, given by its key, must come from this input and not from its shard's sum.
  std::function<bool(uint64_t)> is_redone(size_t input) const;

  /// Call once the sum that came with this input is folded. Thread-safe.
  void note_inexact(size_t input, std::span<const InexactFunction> functions);

  /// Makes the functions that were noted the ones to redo. Returns whether there are any.
  bool redo_inexact();

  /// Throws Error if an input that the task has read again is no longer what its shard read.
  void check_unchanged(const OutputTask& task) const;

  /// The first result in a part. The second is the sum.
  struct Contents {
    std::vector<InputNotes> notes;
    std::vector<std::optional<AnyAccumulator::Header>> headers;
    /// The input that the sum comes with, by its position within the shard.
    std::optional<size_t> sum_at;
  };

 private:
  struct Shard {
    size_t first_input = 0;
    /// None if the join must read the shard's inputs itself.
    std::optional<Contents> contents;
    std::string fingerprint;
    std::vector<InexactFunction> inexact;
    std::unordered_set<uint64_t> redone;
    /// No earlier input has any of the functions that are redone.
    size_t first_to_reread = std::numeric_limits<size_t>::max();
  };

  const Sharding& sharding_;
  std::shared_ptr<NameTable> names_ = std::make_shared<NameTable>();
  std::vector<Shard> shards_;
  std::vector<size_t> shard_by_input_;
};

}  // namespace profmill
