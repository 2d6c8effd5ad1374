// Feeds the inputs of a job through the task graph, and applies the policy for bad ones.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/codec.h"
#include "job/output_task.h"
#include "job/task_graph.h"
#include "util/parallel.h"

namespace profmill {

struct JobContext;

/// More than there are threads, so that one lane that falls behind does not idle a thread.
inline size_t lane_count() {
  return 2 * worker_count();
}

GraphShape shape_for(const Job& job, size_t outputs);

/// Takes the inputs of one output, by their position in it. `Stages` says when each verb is called.
class Collector {
 public:
  virtual ~Collector() = default;

  /// Throws Error, without the path, for a bad input.
  virtual void load(size_t input, io::Decoded& decoded, Warnings& warnings) = 0;
  /// Follows `load` or, for an input that has been read already, takes its place. Any Error fails
  /// the job.
  virtual void load_stored(size_t /*input*/) {}
  /// Throws Error if a good input cannot join the earlier ones. Returns whether to fold it.
  virtual bool admit(size_t input, const std::string& path) = 0;
  virtual void fold(size_t /*input*/, size_t /*lane*/) {}
  virtual void release(size_t /*input*/) {}
};

/// Runs the inputs of all unfinished tasks on one graph. A task's collector lives from `start`
/// until `finish`, which is called only if its inputs were good enough. Otherwise its ledger says
/// why not.
void collect_inputs(const JobContext& context, std::span<OutputTask> tasks,
                    const std::function<std::unique_ptr<Collector>(OutputTask&)>& start,
                    const std::function<void(Collector&, OutputTask&)>& finish);

}  // namespace profmill
