#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "job/any_accumulator.h"
#include "job/collector.h"

namespace profmill {

/// The inputs of one output, added up but not yet through any pass. If the job has shares, each
/// source's functions are still apart.
struct Sum {
  AnyProfile profile;
  /// That of the first input.
  Codec codec = Codec::none;
  /// The last valid input, by its position. Its names are kept if renamed ones are to be matched.
  size_t latest = 0;
  std::vector<NameId> latest_names;
  /// For a shard, the header of each input; none for a bad one.
  std::vector<std::optional<Kinds::AnyHeader>> headers;
};

/// Numbers the sources of a merge as they first appear, and says where each input stands.
class Origins {
 public:
  /// `inputs_before` are those of earlier shards.
  explicit Origins(const Plan& plan, uint32_t inputs_before = 0)
      : plan_(plan), inputs_before_(inputs_before) {}

  Origin next(const PlannedInput& input);

  /// By their numbers.
  const std::vector<std::string>& sources() const { return sources_; }

 private:
  const Plan& plan_;
  uint32_t inputs_before_;
  uint32_t inputs_ = 0;
  std::vector<std::string> sources_;
  std::map<std::string, uint32_t> numbers_;
};

/// Takes the inputs of one output into a sum.
class Merge : public Collector {
 public:
  /// Enters the sources in the task's ledger. A dry run reads the inputs, but adds up nothing.
  Merge(const JobContext& context, OutputTask& task, std::shared_ptr<NameTable> names);

  void load(size_t input, io::Decoded& decoded, Warnings& warnings) override;
  bool admit(size_t input, const std::string& path) override;
  void fold(size_t input, size_t lane) override;
  void release(size_t input) override { inputs_[input].reset(); }
  Sum finish(Warnings& warnings);

 protected:
  const std::vector<Origin>& origins() const { return origins_; }

  /// Makes the input add the sum that is `stored`, if anything, in place of its own counts. Only
  /// the functions that are redone still come from the input itself, if that has been loaded.
  void load_sum(size_t input, const Kinds::AnyHeader& header, std::optional<Sum> stored,
                const std::function<bool(uint64_t)>& is_redone);

  /// Call after such an input is folded.
  std::vector<InexactFunction> inexact_functions(size_t input) const;

 private:
  struct Input {
    Kinds::AnyLoaded counts;
    std::vector<NameId> names;
    std::optional<Kinds::AnyLoaded> redone;
  };

  const JobContext& context_;
  OutputTask& task_;
  AnyAccumulator accumulator_;
  std::vector<Origin> origins_;
  std::vector<std::unique_ptr<Input>> inputs_;
  bool has_admitted_ = false;
  Sum sum_;
};

/// Surveys and merges the inputs of all unfinished tasks on one graph, and hands over each sum as
/// soon as it is whole. `take` finishes the task's ledger.
void merge_each(const JobContext& context, std::span<OutputTask> tasks,
                const std::function<void(Sum, OutputTask&)>& take);

/// Returns the sum of one task, which is then still to be finished. If there is none, the ledger
/// says why. `start` is for inputs that have been read already, which need a `Merge` of their own.
std::optional<Sum> merge(const JobContext& context, OutputTask& task,
                         const std::function<std::unique_ptr<Merge>()>& start = {});

struct LoadedProfile {
  AnyProfile profile;
  Codec codec = Codec::none;
  Warnings warnings;
};

/// Reads one file as it is, hottest function first. Errors and warnings name no path.
LoadedProfile read_whole(io::Decoded& decoded, AccumulatorSetup setup);

/// Calls `read` on the run at `path`, or else on what `open` gives or on the file there, and adds
/// the path to its errors and warnings. Refuses an archive.
Warnings read_named(const std::string& path, const std::function<Warnings(io::Decoded&)>& read,
                    const std::function<io::Decoded()>& open = {});

/// Both together.
LoadedProfile load_profile(const std::string& path, const Reading& reading,
                           std::shared_ptr<NameTable> names = std::make_shared<NameTable>(),
                           const std::function<io::Decoded()>& open = {});

}  // namespace profmill
