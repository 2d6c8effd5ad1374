// `hotspots` and `annotate-cfg`.

#include <filesystem>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "inspect/hotspot_listing.h"
#include "inspect/recording_totals.h"
#include "io/codec.h"
#include "perf/cfg_annotator.h"
#include "util/fail.h"
#include "util/pattern.h"

namespace profmill::cli {
namespace {

using Render = std::function<void(perf::Hotspots&, io::Sink&, Warnings& warnings)>;

/// Totals and filters the recordings, and writes what `render` makes of them, whole or not at all.
Exit with_hotspots(const Settings& settings, const Render& render) {
  const RecordingSettings& options = settings.recordings;
  if (options.symfs && !std::filesystem::is_directory(*options.symfs))
    fail("{}: --symfs needs a folder", *options.symfs);
  JobRequest request = request_of(settings);
  const std::string path = std::exchange(request.job.output, std::nullopt).value_or("");
  request.reads_recordings = true;
  request.merges_inputs = false;
  request.reports = {path};
  if (options.cfg) request.lists.push_back(*options.cfg);

  perf::Hotspots hotspots;
  const Outcome outcome =
      run_with_progress(std::move(request), total_recordings(options.symfs, hotspots));
  if (const Exit exit = conclude(outcome, settings); exit != Exit::done) return exit;

  Warnings warnings;
  keep_dsos(hotspots, options.dsos, warnings);
  keep_events(hotspots, options.events, warnings);
  write_listing(path, [&](io::Sink& out) { render(hotspots, out, warnings); });
  log_warnings(warnings);
  return Exit::done;
}

std::string annotated_path(const std::string& cfg) {
  if (cfg == io::standard_stream) return cfg;
  std::filesystem::path path = io::without_codec_suffix(cfg);
  return path.replace_filename(path.stem().native() + "-annotated" + path.extension().native());
}

}  // namespace

Exit hotspots_command(Settings& settings) {
  const HotspotOptions& options = settings.recordings.listing;
  if (options.method_pattern) const Pattern checked_early(*options.method_pattern);
  return with_hotspots(settings, [&](perf::Hotspots& hotspots, io::Sink& out, Warnings&) {
    show_hotspots(std::move(hotspots), options, out);
  });
}

Exit annotate_cfg_command(Settings& settings) {
  RecordingSettings& options = settings.recordings;
  if (!options.cfg || settings.operands.empty())
    fail<UsageError>("--cfg and --perf-data are required");
  const std::string cfg = *options.cfg;
  if (!settings.job.output) settings.job.output = annotated_path(cfg);
  if (options.dsos.empty()) options.dsos = {"*.odex"};
  return with_hotspots(settings, [&](perf::Hotspots& hotspots, io::Sink& out, Warnings& warnings) {
    const perf::MethodCounts counts(hotspots, options.primary_event);
    Buffer annotated;
    try {
      io::InputStream text = io::decode(io::open_file(cfg)).stream;
      text.limit_size(settings.job.reading.max_input_size);
      annotated = annotate_cfg(text.take_all().view(), counts, hotspots.architecture, warnings);
    } catch (const Error& error) {
      fail("{}: {}", io::shown_input(cfg), error.what());
    }
    out.write(annotated.view());
  });
}

}  // namespace profmill::cli
