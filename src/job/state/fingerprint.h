#pragma once

#include <optional>
#include <span>
#include <string>

#include "job/context.h"
#include "job/output_task.h"
#include "job/state/store.h"

namespace profmill {

/// Digests of what a result depends on. A stored result has three:
///
/// - `build` is of this build of profmill. No other can decode the payload.
/// - `recipe` is of the options that decide the output's bytes. A file that was processed in place
///   has lost its input, so this is what tells that it is finished.
/// - `fingerprint` is of both, all other options, the inputs' content and the baseline's. A result
///   is valid as long as this stays the same.
class Fingerprints {
 public:
  explicit Fingerprints(const JobContext& context);

  const std::string& build() const { return build_; }

  /// A result for the task, with its name, origin, build and recipe.
  StoredResult outline(const OutputTask& task) const;

  /// `inputs` are the digests of the task's inputs. The result is empty if one of them is. `others`
  /// stands for the other files that it depends on: a baseline, or a shard's peers.
  std::string fingerprint(const OutputTask& task, std::span<const std::string> inputs,
                          const std::string& others) const;

  /// What stands for the baseline of the output at `path`. `as_read` is the digest of the bytes
  /// that the gate read, if it got that far.
  std::string baseline(const std::string& path,
                       const std::optional<std::string>& as_read = std::nullopt) const;

 private:
  std::string recipe(const OutputTask& task) const;

  const JobContext& context_;
  std::string build_;
  std::string shaping_options_;
  std::string all_options_;
  /// Of a baseline that is one file for all outputs.
  std::string shared_baseline_;
};

/// The digests of the task's inputs as they are now, read in parallel. That of a pipe is empty.
std::vector<std::string> digest_inputs(const OutputTask& task, const io::InputReader& reader);

/// The digests of the bytes that the task has read, and of the other inputs as they are now.
std::vector<std::string> digests_as_read(const OutputTask& task, const io::InputReader& reader);

}  // namespace profmill
