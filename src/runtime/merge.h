#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/codec.h"
#include "profmill/ledger.h"
#include "runtime/job_context.h"
#include "runtime/plan.h"

namespace profmill {

/// Takes the inputs of one output through the task graph, which says when each step may be called.
/// This class has the policy for bad inputs; what is read and added up is for those derived from
/// it.
class Merge {
 public:
  struct Setting {
    const JobContext& context;
    const PlannedOutput& plan;
    size_t shards;
    /// It lists the inputs already.
    Ledger& ledger;
  };
  using Factory = std::function<std::unique_ptr<Merge>(const Setting&)>;

  explicit Merge(const Setting& setting) : setting_(setting), inputs_(setting.plan.inputs.size()) {}
  virtual ~Merge() = default;

  void load(size_t input);
  /// Returns whether there is anything to fold.
  bool admit(size_t input);
  virtual void fold(size_t input, size_t shard) = 0;
  virtual void release(size_t input) = 0;
  void finish();

 protected:
  const Setting& setting() const { return setting_; }

 private:
  /// Throws Error, without the path, for a bad input.
  virtual void read(size_t input, io::Decoded& decoded, std::vector<std::string>& warnings) = 0;
  /// Throws Error if a good input cannot join the earlier ones. Returns whether to fold it.
  virtual bool accept(size_t input, const std::string& path) = 0;
  virtual void complete() = 0;

  void stop(std::string reason);

  struct Loaded {
    std::vector<std::string> warnings;
    std::string error;
  };

  Setting setting_;
  std::vector<Loaded> inputs_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace profmill
