// What a batch has written to its folder, so that the next run can leave it alone or clear it away.
//
// The file `state` has the results up to the last run that came to its end. A run appends each new
// result to a journal before it puts the file in place, and each shard has a journal of its own. A
// result counts only while its file has the recorded bytes, so a kill between the two steps is
// harmless, and no file is ever in place without its record.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/file.h"
#include "job/state/store.h"
#include "profmill/job.h"
#include "profmill/warning.h"

namespace profmill {

class BatchState {
 public:
  /// Unless the job is a dry run, creates the folder, locks it against other runs and removes the
  /// temporary files of a killed run.
  BatchState(const Job& job, const Batch& batch, Warnings& warnings);

  /// The results that were stored when this run began, by name, oldest first.
  const std::map<std::string, std::vector<StoredResult>>& earlier() const { return earlier_; }

  /// Call before the result's file is put in place. Thread-safe.
  void announce(const StoredResult& result);

  /// Makes these results the whole state. Not for a shard.
  void replace(std::vector<StoredResult> results);

 private:
  void lock(const Job& job);
  void read(const std::string& path, Warnings& warnings);

  const Batch& batch_;
  std::string folder_;
  /// Such as `-2-of-8` for a shard.
  std::string shard_suffix_;
  std::vector<io::Descriptor> locks_;
  std::map<std::string, std::vector<StoredResult>> earlier_;
  /// Whether `state` is sound, and there is no journal.
  bool is_compact_ = true;
  std::mutex mutex_;
  std::optional<Journal> journal_;
};

/// All results in the batch's state, read without a lock and whatever its condition.
std::vector<StoredResult> written_outputs(const Batch& batch);

}  // namespace profmill
