#include "inspect/recording_totals.h"

#include <set>

#include "job/collector.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

class RecordingTotals : public Collector {
 public:
  RecordingTotals(const JobContext& context, size_t inputs, const std::optional<std::string>& symfs,
                  perf::Hotspots& hotspots)
      : context_(context),
        hotspots_(hotspots),
        elf_files_(symfs),
        inputs_(inputs),
        lanes_(lane_count()) {}

  void fold(size_t input, size_t lane) override {
    for (perf::Row row : inputs_[input].rows) {
      if ((index_of(row.place.method) + row.place.offset / 64) % lanes_.size() != lane) continue;
      row.total.first += input << 40;  // so that samples are numbered across recordings
      lanes_[lane].add(row);
    }
  }

  void release(size_t input) override { inputs_[input] = {}; }

  void load(size_t input, io::Decoded& decoded, Warnings& warnings) override {
    inputs_[input] = read_recording(decoded.stream, context_.job.reading.max_input_size,
                                    *hotspots_.names, elf_files_, warnings);
  }

  bool admit(size_t input, const std::string& path) override {
    const perf::Recording& recording = inputs_[input];
    if (hotspots_.architecture.empty()) {
      hotspots_.architecture = recording.architecture;
      first_path_ = path;
    } else if (!recording.architecture.empty() &&
               recording.architecture != hotspots_.architecture) {
      fail("{} is from {}, but {} is from {}; such recordings cannot be added up", first_path_,
           hotspots_.architecture, path, recording.architecture);
    }
    missing_symbols_.insert(recording.missing_symbols.begin(), recording.missing_symbols.end());
    return true;
  }

  void finish(Warnings& warnings) {
    const StageClock::Timer timer(context_.clock, "gather");
    for (const perf::RowSums& lane : lanes_) lane.append_to(hotspots_.rows);
    sort_rows(hotspots_.rows, *hotspots_.names);

    constexpr size_t most_named = 5;
    for (size_t named = 0; const std::string& problem : missing_symbols_) {
      if (named++ < most_named) warnings.push_back({Warning::Kind::missing_symbols, {}, problem});
    }
    if (missing_symbols_.size() > most_named)
      warnings.push_back(
          {Warning::Kind::more_missing_symbols, {missing_symbols_.size() - most_named}});
    Warning without_symbol{Warning::Kind::unknown_samples};
    for (const perf::Row& row : hotspots_.rows) {
      if (hotspots_.text(row.place.method) == perf::unknown)
        without_symbol.counts[0] += row.total.samples;
      without_symbol.counts[1] += row.total.samples;
    }
    if (without_symbol.counts[0] > 0) warnings.push_back(without_symbol);
    if (std::ranges::any_of(totals_by(hotspots_, &perf::Place::event),
                            [](const perf::Row& row) { return row.total.saturated; })) {
      warnings.push_back({Warning::Kind::event_overflow});
    }
  }

 private:
  const JobContext& context_;
  perf::Hotspots& hotspots_;
  perf::ElfFiles elf_files_;
  std::vector<perf::Recording> inputs_;
  std::vector<perf::RowSums> lanes_;
  std::string first_path_;
  std::set<std::string> missing_symbols_;
};

}  // namespace

Work total_recordings(const std::optional<std::string>& symfs, perf::Hotspots& hotspots) {
  return [symfs, &hotspots](const JobContext& context, Results& results) {
    collect_inputs(
        context, results.tasks,
        [&](OutputTask& task) {
          return std::make_unique<RecordingTotals>(context, task.inputs.size(), symfs, hotspots);
        },
        [](Collector& totals, OutputTask& task) {
          static_cast<RecordingTotals&>(totals).finish(task.ledger.warnings);
        });
  };
}

}  // namespace profmill
