// What a job did. "Samples" are the sum of top-level totals, or of counters, after weights.
//
// A share that cannot be told, because there is no data or the job failed, is NaN.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profmill/warning.h"

namespace profmill {

__extension__ using WideCount = unsigned __int128;

inline constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

/// A figure as the inputs gave it and after the last step, or around one step.
struct Change {
  /// Both stop at 2^64-1.
  uint64_t before = 0;
  uint64_t after = 0;
  /// What each has beyond that limit.
  WideCount before_excess = 0;
  WideCount after_excess = 0;

  static Change of(WideCount exact_before, WideCount exact_after);
  WideCount exact_before() const { return before + before_excess; }
  WideCount exact_after() const { return after + after_excess; }

  /// `after` over `before`; NaN if there was nothing.
  double retained() const;
};

/// What an input holds, before any weight.
struct InputSize {
  uint64_t functions = 0;
  uint64_t samples = 0;
  /// It is a raw instrumentation profile, as a program writes when it exits.
  bool is_raw = false;
};

struct InputRecord {
  enum class Status : uint8_t { skipped, ok, invalid };

  std::string path;
  std::string source;
  uint64_t weight = 1;
  Status status = Status::skipped;
  /// Why it is invalid, or why it was not chosen.
  std::string error;
  /// None if it was not read to its end.
  std::optional<InputSize> size;
  /// It has under an eighth of the functions or samples that are the median among the other valid
  /// inputs of its output and source. That takes at least two others.
  bool is_thin = false;
  /// It is invalid because it has no bytes.
  bool is_empty = false;
  /// It is invalid, but fails nothing: see `Failures::mode`.
  bool is_excused = false;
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
  /// The inputs that were chosen, and those of them that could be used. Not filled in for a step.
  Change inputs;

  /// The share of its samples that is left. What an unusable input held is unknown, so each counts
  /// as an average input of the source that was lost whole.
  double retained() const;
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
  /// Only an explained function can be. Its name is empty if it comes from a shard's part.
  bool is_redacted = false;
};

/// What a budget of this many functions would keep; in a batch, of this many per output.
struct CurvePoint {
  uint64_t functions = 0;
  uint64_t samples = 0;
  double worst_retained = 0;
  /// `samples` as a share of those that the inputs gave.
  double retained = 0;
};

/// The fewest functions that keep a share of the samples; none if the passes have left too little.
/// For a batch, the fewest with which every output does.
struct SmallestBudget {
  unsigned percent = 0;
  std::optional<uint64_t> for_all_samples;
  std::optional<uint64_t> for_every_source;
};

struct Renamed {
  /// Older spellings whose counts were moved, and those that were left because of doubt.
  uint64_t names = 0;
  uint64_t ambiguous = 0;
  /// The input whose spellings were taken. Empty in a batch's totals.
  std::string last_input;
};

struct Redacted {
  /// The distinct names and paths that were removed. A batch adds up those of its outputs.
  uint64_t names = 0;
  /// How many names each pattern matched, by its index in `Outcome::patterns`.
  std::map<uint32_t, uint64_t> matches;

  uint64_t matches_of(uint32_t pattern) const {
    return matches.contains(pattern) ? matches.at(pattern) : 0;
  }
};

/// Says which pattern of a redaction is meant, without showing it.
struct PatternLabel {
  /// An option, such as `--redact`, or the path of a list.
  std::string origin;
  /// From 1: which use of the option, or which line of the list.
  uint64_t number = 0;
  bool is_in_list = false;
};

/// Records that could not be added, because an earlier input had another checksum or shape for
/// them.
struct Conflicts {
  uint64_t records = 0;
  uint64_t samples = 0;
};

/// What became of the samples of recordings.
struct RecordingFigures {
  /// They had branch stacks, and not just plain samples.
  bool has_branches = false;
  /// Those that were recorded, and those that the kernel lost. Lists of counts have neither.
  uint64_t samples = 0;
  uint64_t lost_samples = 0;

  /// These four count ranges, after weights. A range is the code between two branches of a stack,
  /// or one plain sample.
  uint64_t attributed = 0;
  uint64_t in_other_files = 0;
  uint64_t invalid = 0;
  uint64_t without_debug_info = 0;

  uint64_t in_binaries() const;
  /// The share that so many ranges have of all.
  double share(uint64_t ranges) const;
  double lost_share() const;
};

struct Fairness {
  /// The least of the sources' retained shares of samples.
  double worst_retained = no_figure;
  /// Jain's index over those shares: 1 if all are equal, 1/n if one source keeps everything.
  double jain_index = no_figure;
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

  /// Each source's hottest functions that are gone but not redacted, and those that the job asked
  /// about.
  std::vector<Fate> dropped;
  std::vector<Fate> explained;
  /// As the profile stood before the budgets, and how many functions those kept.
  std::vector<CurvePoint> curve;
  std::optional<uint64_t> budget;
  std::optional<Renamed> renamed;
  std::optional<Redacted> redacted;
  /// Which of the patterns that only filter have matched. Those that keep are numbered first.
  std::set<uint32_t> matched_filters;

  /// From 0 to 1, if there is a baseline.
  std::optional<double> baseline_similarity;
  Conflicts conflicts;
  /// Functions in which a count stopped at its largest value.
  uint64_t saturated_functions = 0;
  Warnings warnings;
  /// For 90%, 95% and 99%, in the order that `curve` follows.
  std::vector<SmallestBudget> smallest_budgets;
  std::optional<RecordingFigures> recordings;
  /// It is for a binary that was found in a folder and that no recording has, so it is no output.
  bool is_unsampled = false;
  /// For GCC's counters, whose functions have no names: each figure on functions is of object
  /// files.
  bool counts_object_files = false;

  std::string_view unit() const { return counts_object_files ? "object file" : "function"; }

  void stop(Status verdict, std::string reason) {
    status = verdict;
    error = std::move(reason);
  }

  uint64_t count(InputRecord::Status of_status) const;

  /// The share of the samples that is left, of all or of one source; NaN if the job failed.
  double retained() const;
  double retained_by(const SourceRecord& source) const;

  /// For each source, its part of all samples after conflicts and before the passes.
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

/// When and how a job ran. If `SOURCE_DATE_EPOCH` is set, it is the start, and no time has passed.
struct RunRecord {
  /// In seconds since 1970.
  int64_t started = 0;
  double seconds = 0;
  std::string version;
  /// As a shell would take it, without the patterns of a redaction. The library leaves it empty.
  std::string command;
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
  /// Those of the redaction.
  std::vector<PatternLabel> patterns;
  std::vector<StageTime> timings;
  size_t threads = 0;
  /// Of the whole process, while the job ran.
  double processor_seconds = 0;
  RunRecord run;

  /// The warnings of the job and of all its outputs, added up.
  Warnings warning_totals() const;
};

}  // namespace profmill
