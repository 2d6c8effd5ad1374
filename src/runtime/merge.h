#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/input_reader.h"
#include "runtime/job_context.h"
#include "runtime/output_task.h"

namespace profmill {

/// Takes the inputs of one output through the task graph, which says when each step may be called.
/// This class has the policy for bad inputs; what is read and added up is for those derived from
/// it.
class Merge {
 public:
  struct Setting {
    const JobContext& context;
    OutputTask& task;
    size_t shards;
  };
  using Factory = std::function<std::unique_ptr<Merge>(const Setting&)>;

  explicit Merge(const Setting& setting) : setting_(setting) {}
  virtual ~Merge() = default;

  /// `file` is null if a shard has read the input.
  virtual void load(size_t input, io::FetchedInput* file);
  /// Returns whether there is anything to fold.
  bool admit(size_t input);
  virtual void fold(size_t input, size_t shard) = 0;
  virtual void release(size_t input) = 0;
  void finish();

 protected:
  const Setting& setting() const { return setting_; }

 private:
  /// Throws Error, without the path, for a bad input.
  virtual void read(size_t input, io::Decoded& decoded, Warnings& warnings) = 0;
  /// Throws Error if a good input cannot join the earlier ones. Returns whether to fold it.
  virtual bool accept(size_t input, const std::string& path) = 0;
  virtual void complete() = 0;

  void stop(std::string reason);

  Setting setting_;
  std::atomic<bool> stopped_ = false;
};

/// Runs a merge for each of the tasks that is not finished, all on one task graph.
void run_merges(const JobContext& context, std::span<OutputTask> tasks,
                const Merge::Factory& make_merge);

}  // namespace profmill
