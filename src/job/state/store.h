// Files of results that are valid under a fingerprint. A batch keeps its state in such a file, and
// a shard leaves its part in one. docs/rerunning.md has the format.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"
#include "profmill/job.h"

namespace profmill {

/// Any build can read these fields, but only the one that wrote the payload can decode that.
struct StoredResult {
  static constexpr std::string_view in_place_origin = "in place";

  /// The output's name within its batch, and its path within the output folder.
  std::string name;
  std::string file;
  /// The digests of that file and of its list of imports; empty for what was not written.
  std::string content;
  std::string imports;
  /// The group or input that it was made from. It stays the same when the file's suffix changes.
  std::string origin;
  /// See `Fingerprints`.
  std::string build;
  std::string recipe;
  std::string fingerprint;
  std::string payload;

  bool replaced_input() const { return origin == in_place_origin; }

  /// Whether its files in `folder` still have the bytes that were written.
  bool is_as_written(const std::string& folder) const;
};

/// The `origin` of the output for a group, or for the input with this path within its folder.
std::string origin_of(bool is_group, std::string_view name);

enum class StoreKind : uint8_t { state, part };

struct StoreContent {
  enum class Condition : uint8_t {
    missing,
    whole,
    /// The results are those before the damage, if any.
    damaged,
    /// From a release with an earlier format. The results say which files it wrote, but no more.
    older,
    newer,
  };

  Condition condition = Condition::missing;
  uint64_t version = 0;
  std::vector<StoredResult> results;
};

StoreContent read_store(const std::string& path, StoreKind kind);

/// Replaces the file.
void write_store(const std::string& path, StoreKind kind, std::span<const StoredResult> results);

/// A store of state that grows one result at a time, so that a kill loses none that was added.
class Journal {
 public:
  /// Goes on from the results that the file holds already.
  explicit Journal(std::string path);

  /// Thread-safe. Throws Error if the result cannot be written, or synced if that is asked for.
  void append(const StoredResult& result, bool sync);

 private:
  std::string path_;
  io::Descriptor file_;
  std::mutex mutex_;
  /// Why an earlier result was cut short. Nothing after it could be read back.
  std::string error_;
};

std::string state_folder_of(const Batch& batch);
std::string state_path_of(const Batch& batch);
std::string part_path(const Sharding& sharding, size_t index);
/// Where a shard leaves its outputs, if the batch writes an archive.
std::string part_outputs_path(const Sharding& sharding, size_t index);

/// Whether a file of this name, in the state folder or the parts folder, is one of profmill's.
bool is_state_name(std::string_view name);
bool is_part_name(std::string_view name);

}  // namespace profmill
