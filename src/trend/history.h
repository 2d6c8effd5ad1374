// The reports of many runs, as a history of each output. docs/nightly.md describes what is shown.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/ledger.h"
#include "util/dates.h"

namespace profmill::trend {

/// Of an output, or of one of its sources, in one run. What is not known is NaN.
struct Figures {
  double retained = no_figure;
  double functions = no_figure;
  double samples = no_figure;
  double similarity = no_figure;
  double bad_inputs = 0;
};

/// How an output fared in one run.
struct Entry {
  std::string status;
  std::string error;
  Figures figures;
  std::map<std::string, Figures> sources;
  /// The warning, if an option let the result past its baseline.
  std::string waiver;
  std::optional<Day> newest_input;

  bool is_done() const { return status == name_of(Ledger::Status::done); }
};

struct InputEntry {
  std::string path;
  /// The job's own, if the input belongs to no output.
  std::string output;
  /// Empty for a valid input.
  std::string error;
  bool is_thin = false;
  double functions = no_figure;
  double samples = no_figure;
};

/// What is kept of one report.
struct Run {
  std::string report;
  Moment started;
  /// Empty in a report from before there was one.
  std::string version;
  /// The name of the job's output, or of a batch's folder.
  std::string job;
  bool is_batch = false;
  /// By name. A batch's totals are under that of its folder.
  std::map<std::string, Entry> outputs;
  /// Those that were read.
  std::vector<InputEntry> inputs;

  const Entry& whole() const { return outputs.at(job); }
};

/// A reason to look at a run.
struct Finding {
  size_t run = 0;
  std::string output;
  /// "failed", "refused", "bad-input", "thin-input", "past-baseline", "retention", "size",
  /// "similarity" or "source-gone".
  std::string_view kind;
  std::string text;
};

/// One output through time.
struct Track {
  std::string output;
  /// It stands for all outputs of a batch.
  bool is_total = false;
  /// Indexes into the runs that have it.
  std::vector<size_t> runs;
  std::optional<Moment> last_written;
  uint64_t runs_since_written = 0;
  /// Of the last run that wrote it.
  std::optional<Day> newest_input;
  /// The runs that have a finding about it.
  std::vector<size_t> flagged;
};

struct History {
  /// Oldest first.
  std::vector<Run> runs;
  /// Those that most need a look come first.
  std::vector<Track> tracks;
  /// By run.
  std::vector<Finding> findings;
  /// The files of folders that could not be read as reports, each with the cause.
  std::vector<std::string> unread;

  const Entry& entry_of(const Track& track, size_t run) const {
    return runs[run].outputs.at(track.output);
  }
};

/// Throws Error, without the path, if the file is no JSON report.
Run read_report(const std::string& path);

/// `paths` are reports, or folders of them. `output` is the file that the history will be written
/// to. Throws Error if a named file is no report or there is none, and UsageError if `output` is
/// one.
History read_history(const std::vector<std::string>& paths, const std::string& output);

std::vector<Finding> find_oddities(const std::vector<Run>& runs);

/// With commas; a dash for NaN.
std::string count_text(double count);

std::string to_json(const History& history);
std::string to_csv(const History& history);
std::string to_markdown(const History& history);
std::string to_html(const History& history);

}  // namespace profmill::trend
