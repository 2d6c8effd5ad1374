// What a job did. "Samples" are always the sum of top-level totals, after weights.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profmill/warning.h"

namespace profmill {

/// A figure before the first pass and after the last, or around one step.
struct Change {
  uint64_t before = 0;
  uint64_t after = 0;

  /// `after` over `before`; 1 if there was nothing to lose.
  double retained() const {
    return before == 0 ? 1 : static_cast<double>(after) / static_cast<double>(before);
  }
};

struct InputRecord {
  enum class Status : uint8_t { skipped, ok, invalid };

  std::string path;
  std::string source;
  uint64_t weight = 1;
  Status status = Status::skipped;
  /// Why it is invalid, or why it was not chosen.
  std::string error;
};

struct SourceRecord {
  std::string name;
  /// The functions that it gave to, and those of them that no other source gave to.
  Change functions;
  Change exclusive_functions;
  /// `after` is what it gave to the functions that remain. Where a pass changes a function's total,
  /// its sources share the change in proportion.
  Change samples;
  Change calls;
};

struct Step {
  std::string name;
  Change functions;
  Change samples;
  Change call_targets;
  Change calls;
  /// Their samples and calls add up to the step's.
  std::vector<SourceRecord> sources;
};

struct SourceSamples {
  std::string source;
  uint64_t samples = 0;
};

/// What became of a function. Its figures are from before the first pass.
struct Fate {
  std::string name;
  /// 1 is the hottest.
  uint64_t rank = 0;
  uint64_t samples = 0;
  std::vector<SourceSamples> sources;
  /// The step's name; empty if the function was kept.
  std::string removed_by;
  /// In a batch's totals, the output that it was meant for.
  std::string output;
};

/// What a budget of this many functions would keep; in a batch, of this many per output.
struct CurvePoint {
  uint64_t functions = 0;
  uint64_t samples = 0;
  double worst_retained = 0;
};

struct Renamed {
  /// Older spellings whose counts were moved, and those that were left because of doubt.
  uint64_t names = 0;
  uint64_t ambiguous = 0;
};

/// Records that could not be added, because an earlier input had another checksum or shape for
/// them.
struct Conflicts {
  uint64_t records = 0;
  uint64_t samples = 0;
};

struct Fairness {
  /// The least of the sources' retained shares of samples.
  double worst_retained = 1;
  /// Jain's index over those shares: 1 if all are equal, 1/n if one source keeps everything.
  double jain_index = 1;
};

/// The account of one output.
struct Ledger {
  enum class Status : uint8_t { done, failed, refused };

  Status status = Status::done;
  /// Why it failed or was refused.
  std::string error;
  /// It failed because an option could not apply to these inputs.
  bool wrong_usage = false;
  /// Empty if no profile was asked for.
  std::string output;
  /// An earlier run of the batch wrote it, and these are that run's figures.
  bool up_to_date = false;

  std::vector<InputRecord> inputs;
  Change functions;
  Change samples;
  /// How many call targets there are, and the sum of their counts.
  Change call_targets;
  Change calls;
  std::vector<Step> steps;
  std::vector<SourceRecord> sources;
  /// Functions that two or more sources gave to.
  Change shared_functions;

  /// The hottest functions that are gone, and those that the job asked about.
  std::vector<Fate> dropped;
  std::vector<Fate> explained;
  /// As the profile stood before the budgets, and how many functions those kept.
  std::vector<CurvePoint> curve;
  std::optional<uint64_t> budget;
  std::optional<Renamed> renamed;

  /// From 0 to 1, if there is a baseline.
  std::optional<double> baseline_similarity;
  Conflicts conflicts;
  /// Functions in which a count stopped at its largest value.
  uint64_t saturated_functions = 0;
  Warnings warnings;

  void stop(Status verdict, std::string reason) {
    status = verdict;
    error = std::move(reason);
  }

  uint64_t count(InputRecord::Status of_status) const;

  /// For each source, the part of all samples that it gave, before the passes.
  std::vector<double> shares() const;
  Fairness fairness() const;
};

std::string_view name_of(InputRecord::Status status);
std::string_view name_of(Ledger::Status status);

struct StageTime {
  std::string name;
  /// From its first start to its last end. Stages overlap.
  double elapsed_seconds = 0;
  /// The time in each of its tasks, added up.
  double task_seconds = 0;
};

struct Outcome {
  /// For a batch, the totals, with every input.
  Ledger ledger;
  /// A batch's outputs, by name.
  std::optional<std::vector<Ledger>> outputs;
  /// Outputs that earlier runs of the batch left in its folder and that this job would not make:
  /// those that are still there, and those that were removed.
  std::vector<std::string> stale;
  std::vector<std::string> removed;
  std::vector<StageTime> timings;
  size_t threads = 0;
  /// Of the whole process, while the job ran.
  double processor_seconds = 0;

  /// The warnings of the job and of all its outputs, added up.
  Warnings warning_totals() const;
};

}  // namespace profmill
