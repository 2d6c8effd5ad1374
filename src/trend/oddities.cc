// A finding belongs to the night on which something happened. A bad input stays among the inputs
// for many nights, and so does its effect on the figures, so each run is compared with the one
// before.

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "text/table.h"
#include "trend/history.h"

namespace profmill::trend {
namespace {

constexpr double retention_fall = 0.05;
constexpr double similarity_fall = 0.10;
constexpr double size_factor = 2;
/// The first results of a job differ much, since each has one more input than the last.
constexpr size_t settling_runs = 3;

constexpr size_t usual_runs = 7;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? no_figure : values[(values.size() - 1) / 2];
}

class OddityFinder {
 public:
  std::vector<Finding> run(const std::vector<Run>& runs) && {
    for (; run_ < runs.size(); ++run_) {
      const Run& run = runs[run_];
      check_statuses(run);
      for (const InputEntry& input : run.inputs) check_input(input);
      for (const auto& [output, entry] : run.outputs) {
        if (entry.is_done() && (!run.is_batch || output != run.job)) check_figures(output, entry);
      }
    }
    return std::move(findings_);
  }

 private:
  struct Past {
    const Entry* last_done = nullptr;
    size_t times_done = 0;
    /// Of the last week or so, oldest first.
    std::vector<double> similarities;
  };

  void note(const std::string& output, std::string_view kind, std::string text) {
    findings_.push_back({run_, output, kind, std::move(text)});
  }

  /// A batch as a whole is named only if none of its outputs has a cause of its own.
  void check_statuses(const Run& run) {
    const auto note_stop = [&](const std::string& output, const Entry& entry) {
      const bool is_refused = entry.status == name_of(Ledger::Status::refused);
      note(output, is_refused ? "refused" : "failed",
           fmt::format("{}: {}", is_refused ? "Refused" : "Failed", entry.error));
    };
    const size_t before = findings_.size();
    for (const auto& [output, entry] : run.outputs) {
      if (!entry.is_done() && entry.error != run.whole().error) note_stop(output, entry);
    }
    if (!run.whole().is_done() && findings_.size() == before) note_stop(run.job, run.whole());
  }

  void check_input(const InputEntry& input) {
    const InputEntry* const earlier = std::exchange(inputs_[input.output][input.path], &input);
    if (!input.error.empty() && (earlier == nullptr || earlier->error.empty()))
      note(input.output, "bad-input",
           fmt::format("The input {} is bad: {}", input.path, input.error));
    // An old input that only its new peers make thin has not changed.
    const bool is_new = earlier == nullptr || !earlier->error.empty() ||
                        std::islessgreater(earlier->samples, input.samples);
    if (input.is_thin && is_new) {
      note(input.output, "thin-input",
           fmt::format("The input {} is thin: it has {} functions and {} samples", input.path,
                       count_text(input.functions), count_text(input.samples)));
    }
  }

  void check_figures(const std::string& output, const Entry& entry) {
    if (!entry.waiver.empty())
      note(output, "past-baseline", "Let past the baseline: " + entry.waiver);
    Past& past = outputs_[output];
    const Entry* const last = std::exchange(past.last_done, &entry);
    const double usual_similarity = median_of(past.similarities);
    if (past.similarities.size() == usual_runs) past.similarities.erase(past.similarities.begin());
    if (!std::isnan(entry.figures.similarity))
      past.similarities.push_back(entry.figures.similarity);
    if (++past.times_done <= settling_runs) return;

    const Figures& now = entry.figures;
    const Figures& before = last->figures;
    const auto check_share = [&](std::string_view kind, const std::string& subject, double was,
                                 double is, double fall) {
      if (was - is > fall)
        note(output, kind,
             fmt::format("{} fell from {} to {}", subject, percent(was), percent(is)));
    };
    check_share("retention", "The share of samples kept", before.retained, now.retained,
                retention_fall);
    // A night without a new input has a similarity of 100%, from which any other is a fall.
    if (entry.waiver.empty() && usual_similarity - now.similarity > similarity_fall)
      check_share("similarity", "The similarity to the baseline", before.similarity, now.similarity,
                  similarity_fall);
    if (now.functions > size_factor * before.functions ||
        before.functions > size_factor * now.functions)
      note(output, "size",
           fmt::format("The number of functions went from {} to {}", count_text(before.functions),
                       count_text(now.functions)));
    for (const auto& [source, was] : last->sources) {
      const auto is = entry.sources.find(source);
      if (is == entry.sources.end()) {
        note(output, "source-gone", fmt::format("The source {} has no input any more", source));
      } else if (entry.sources.size() > 1 && is->second.bad_inputs == 0 && was.bad_inputs == 0) {
        check_share("retention", fmt::format("The share that the source {} keeps", source),
                    was.retained, is->second.retained, retention_fall);
      }
    }
  }

  size_t run_ = 0;
  std::vector<Finding> findings_;
  std::map<std::string_view, Past> outputs_;
  /// By output and path, as each was when it was last read.
  std::map<std::string_view, std::unordered_map<std::string_view, const InputEntry*>> inputs_;
};

}  // namespace

std::vector<Finding> find_oddities(const std::vector<Run>& runs) {
  return OddityFinder().run(runs);
}

}  // namespace profmill::trend
