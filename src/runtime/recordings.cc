#include "runtime/recordings.h"

#include <set>

#include "runtime/merge.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

class RecordingMerge : public Merge {
 public:
  RecordingMerge(const Setting& setting, const std::optional<std::string>& symfs,
                 records::Hotspots& hotspots)
      : Merge(setting),
        hotspots_(hotspots),
        elf_files_(symfs),
        inputs_(setting.task.inputs.size()),
        shards_(setting.shards) {}

  void fold(size_t input, size_t shard) override {
    for (records::Row row : inputs_[input].rows) {
      if ((index_of(row.place.method) + row.place.offset / 64) % shards_.size() != shard) continue;
      row.total.first += input << 40;  // so that samples are numbered across recordings
      shards_[shard].add(row);
    }
  }

  void release(size_t input) override { inputs_[input] = {}; }

 private:
  void read(size_t input, io::Decoded& decoded, Warnings& warnings) override {
    inputs_[input] = read_recording(decoded.stream, setting().context.job.reading.max_input_size,
                                    *hotspots_.names, elf_files_, warnings);
  }

  bool accept(size_t input, const std::string& path) override {
    const records::Recording& recording = inputs_[input];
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

  void complete() override {
    const StageClock::Timer timer(setting().context.clock, "gather");
    for (const records::RowSums& shard : shards_) shard.append_to(hotspots_.rows);
    sort_rows(hotspots_.rows, *hotspots_.names);

    constexpr size_t most_named = 5;
    Warnings& warnings = setting().task.ledger.warnings;
    for (size_t named = 0; const std::string& problem : missing_symbols_) {
      if (named++ < most_named) warnings.push_back({Warning::Kind::missing_symbols, {}, problem});
    }
    if (missing_symbols_.size() > most_named)
      warnings.push_back(
          {Warning::Kind::more_missing_symbols, {missing_symbols_.size() - most_named}});
    if (std::ranges::any_of(totals_by(hotspots_, &records::Place::event),
                            [](const records::Row& row) { return row.total.saturated; })) {
      warnings.push_back({Warning::Kind::event_overflow});
    }
  }

  records::Hotspots& hotspots_;
  records::ElfFiles elf_files_;
  std::vector<records::Recording> inputs_;
  std::vector<records::RowSums> shards_;
  std::string first_path_;
  std::set<std::string> missing_symbols_;
};

}  // namespace

Work total_recordings(const std::optional<std::string>& symfs, records::Hotspots& hotspots) {
  return [symfs, &hotspots](const JobContext& context, Results& results) {
    run_merges(context, results.tasks, [&](const Merge::Setting& setting) {
      return std::make_unique<RecordingMerge>(setting, symfs, hotspots);
    });
  };
}

}  // namespace profmill
