// The one walk of a ledger. The terminal, CSV, Markdown and HTML all print its rows, so a figure
// that is added here is in each of them. JSON has a schema of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/figures.h"
#include "profmill/ledger.h"

namespace profmill::report {

/// What a row counts. It leaves out those that do not apply to it.
struct Figures {
  std::optional<Change> functions;
  std::optional<Change> samples;
  std::optional<Change> call_targets;
  std::optional<Change> calls;
  std::optional<Change> exclusive_functions;
  std::optional<Change> inputs;
  double retained = no_figure;
  double share = no_figure;
};

/// A figure of a whole ledger, for the top of a report.
struct Headline {
  /// Empty if its numbers are only for a spreadsheet.
  std::string_view label;
  std::string value;
  std::string detail;
  /// Its numbers, by their paths in the JSON report.
  std::vector<std::pair<std::string_view, double>> numbers;
  /// What the terminal says; empty if its first line, its table or a warning says it.
  std::string sentence;
};

/// All text in it is unescaped.
struct Row {
  enum class Type : uint8_t {
    total,
    source,
    step,
    step_source,
    figure,
    warning,
    input,
    stale,
    removed,
    pattern,
    dropped,
    explained,
    run
  };

  Type type{};
  std::string_view output;
  std::string name;
  std::string_view source;
  std::string_view status;
  Figures figures;
  std::string detail;
  /// It is about one output of a batch, and not about the whole job.
  bool is_of_output = false;
  /// For a figure, and for a function.
  const Headline* headline = nullptr;
  const Fate* fate = nullptr;
};

using VisitRow = std::function<void(const Row&)>;

/// The total, sources, steps, figures and warnings of one ledger. Sources that lost an input come
/// first, the worst-off of them at the top.
void walk(const Ledger& ledger, const VisitRow& visit);

/// Those of the job and of each output, and then the inputs, files, patterns, functions and run.
void walk(const Outcome& outcome, const VisitRow& visit);

/// How many functions `--keep` has cut the result to; none if another budget decided, or none did.
std::optional<uint64_t> function_budget(const Ledger& ledger);

struct Skipped {
  uint64_t count = 0;
  std::string_view first_path;
};

/// The inputs that were not read, by the reason.
std::map<std::string_view, Skipped> skipped_by_reason(const Ledger& ledger);

/// "20 of 30", or nothing.
std::string kept(const std::optional<Change>& change);

/// The function's name, unless it is redacted and came from a shard.
std::string shown_name(const Fate& fate);

/// "field 1,200, bench 30".
std::string sources_text(const Fate& fate);

}  // namespace profmill::report
