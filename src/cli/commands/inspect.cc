#include "cli/commands/commands.h"
#include "cli/console.h"
#include "profmill/profile.h"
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
  Profile profile = Profile::load(settings.operands.front(), settings.job.reading);
  Warnings warnings = profile.warnings();
  write_listing(path, [&](io::Sink& out) {
    warnings =
        show(std::move(profile), settings.show, [&](std::string_view text) { out.write(text); });
  });
  log_warnings(warnings);
  return Exit::done;
}

Exit diff_command(Settings& settings) {
  if (settings.operands.size() != 2) fail<UsageError>("diff takes two files, the old and the new");
  const std::string path = listing_path(settings);
  settings.diff.demangle = settings.show.demangle;
  std::vector<Profile> sides = Profile::load_all(settings.operands, settings.job.reading);
  const Difference difference = compare(std::move(sides[0]), sides[1], settings.diff);
  write_listing(path, [&](io::Sink& out) { out.write(render(difference, settings.show)); });
  log_warnings(difference.warnings);
  return Exit::done;
}

}  // namespace profmill::cli
