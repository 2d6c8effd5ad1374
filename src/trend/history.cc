#include "trend/history.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "io/codec.h"
#include "io/folder.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::trend {
namespace {

struct ReportFile {
  io::FoundFile file;
  bool is_named = false;
  std::optional<Run> run;
};

/// Each file once, since a link such as `latest.json` is no further night.
std::vector<ReportFile> find_reports(const std::vector<std::string>& paths,
                                     io::PlaceFinder& places) {
  std::vector<ReportFile> found;
  for (const std::string& path : paths) {
    for (io::FoundFile& file : io::find_files(path, places.find(path), places).files) {
      const bool is_named = file.path == path;
      if (is_named || file.unlisted || io::without_codec_suffix(file.path).ends_with(".json"))
        found.push_back({std::move(file), is_named});
    }
  }
  std::ranges::stable_sort(found, {},
                           [](const ReportFile& report) { return report.file.is_behind_link; });
  std::set<std::string> seen;
  std::erase_if(found, [&](const ReportFile& report) {
    return !seen.insert(report.file.place.real_path).second;
  });
  return found;
}

std::vector<Track> tracks_of(const std::vector<Run>& runs, const std::vector<Finding>& findings) {
  std::map<std::string_view, Track> by_output;
  for (size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    for (const auto& [output, entry] : run.outputs) {
      Track& track = by_output[output];
      track.output = output;
      track.is_total = run.is_batch && output == run.job;
      track.runs.push_back(index);
      ++track.runs_since_written;
      if (!entry.is_done()) continue;
      track.last_written = run.started;
      track.runs_since_written = 0;
      track.newest_input = entry.newest_input;
    }
  }
  for (const Finding& finding : findings) {
    std::vector<size_t>& flagged = by_output.at(finding.output).flagged;
    if (flagged.empty() || flagged.back() != finding.run) flagged.push_back(finding.run);
  }
  std::vector<Track> tracks;
  tracks.reserve(by_output.size());
  for (auto& [output, track] : by_output) tracks.push_back(std::move(track));
  std::ranges::stable_sort(tracks, std::greater(), [](const Track& track) {
    return std::tuple(!track.is_total, track.runs_since_written, track.flagged.size());
  });
  return tracks;
}

bool is_report(const std::string& path) try {
  read_report(path);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

std::string count_text(double count) {
  return count >= 0 && count <= static_cast<double>(max_count)
             ? with_commas(static_cast<Uint128>(count))
             : "-";
}

History read_history(const std::vector<std::string>& paths, const std::string& output) {
  io::PlaceFinder places;
  const io::Place written = places.find(output);
  std::vector<ReportFile> reports = find_reports(paths, places);
  std::erase_if(reports, [&](const ReportFile& report) {
    if (!report.file.place.is_same_as(written)) return false;
    if (report.is_named)
      fail<UsageError>("the output {} would overwrite the input {}", output, report.file.path);
    return true;
  });
  if (written.type == io::Place::Type::file && is_report(output))
    fail<UsageError>("the output {} would overwrite a report", output);
  for_each_index(reports.size(), 1, [&](size_t i) {
    io::FoundFile& file = reports[i].file;
    try {
      if (file.error.empty()) reports[i].run = read_report(file.path);
    } catch (const Error& error) {
      file.error = error.what();
    }
  });

  History history;
  for (auto& [file, is_named, run] : reports) {
    if (run) {
      history.runs.push_back(*std::move(run));
      continue;
    }
    history.unread.push_back(fmt::format("{}: {}", io::shown_input(file.path), file.error));
    if (is_named) throw Error(history.unread.back());
  }
  if (history.runs.empty())
    fail("there is no JSON report in {}{}", paths.front(),
         history.unread.empty() ? "" : "; " + history.unread.front());
  std::ranges::sort(history.runs, {},
                    [](const Run& run) { return std::tie(run.started, run.report); });
  history.findings = find_oddities(history.runs);
  history.tracks = tracks_of(history.runs, history.findings);
  return history;
}

}  // namespace profmill::trend
