#include "cli/commands.h"
#include "cli/console.h"
#include "cli/listing.h"
#include "report/diff.h"
#include "report/show.h"
#include "runtime/diff.h"
#include "runtime/load.h"
#include "util/fail.h"

namespace profmill::cli {
namespace {

/// Throws UsageError if the listing would replace one of the profiles that it is about.
std::string listing_path(const Settings& settings) {
  io::PlaceFinder places;
  std::string path = settings.job.output.value_or(std::string(io::standard_stream));
  const PlannedPath listing{path, places.find(path)};
  for (const std::string& profile : settings.operands) {
    if (!listing.is_stream() && listing.place.is_same_as(places.find(profile)))
      fail<UsageError>("the output {} would overwrite the input {}", path, profile);
  }
  return path;
}

}  // namespace

Exit show_command(Settings& settings) {
  if (settings.operands.size() != 1) fail<UsageError>("show takes one file");
  const std::string path = listing_path(settings);
  LoadedProfile loaded = load_profile(settings.operands.front(), settings.job.reading);
  write_listing(path, [&](io::Sink& out) {
    std::visit(
        [&](auto& profile) {
          report::show(std::move(profile), loaded.codec, settings.show, out, loaded.warnings);
        },
        loaded.profile);
  });
  log_warnings(loaded.warnings);
  return Exit::done;
}

Exit diff_command(Settings& settings) {
  if (settings.operands.size() != 2) fail<UsageError>("diff takes two files, the old and the new");
  const Job& job = settings.job;
  const std::string path = listing_path(settings);
  settings.diff.demangle = settings.show.demangle;
  const Difference difference = diff_files(settings.operands[0], settings.operands[1], job.reading,
                                           job.merging.match_renamed, settings.diff);
  write_listing(path, [&](io::Sink& out) {
    out.write(report::render_diff(difference, settings.diff, settings.show));
  });
  log_warnings(difference.warnings);
  return Exit::done;
}

}  // namespace profmill::cli
