#include "cli/commands/commands.h"
#include "cli/console.h"
#include "profmill/profile.h"
#include "util/fail.h"

namespace profmill::cli {
namespace {

/// Throws UsageError if the listing would replace a file that the command reads.
std::string listing_path(const Settings& settings) {
  io::PlaceFinder places;
  std::string path = settings.job.output.value_or(std::string(io::standard_stream));
  const PlannedPath listing{path, places.find(path)};
  for (const auto* inputs :
       {&settings.operands, &settings.job.reading.correlated_binaries, &settings.argument_files}) {
    for (const std::string& input : *inputs) {
      if (!listing.is_stream() && listing.place.is_same_as(places.find(input)))
        fail<UsageError>("the output {} would overwrite the input {}", path, input);
    }
  }
  return path;
}

}  // namespace

Exit show_command(Settings& settings) {
  const Reading& reading = settings.job.reading;
  const bool is_of_binary = settings.operands.empty() && reading.correlated_binaries.size() == 1;
  if (settings.operands.size() != 1 && !is_of_binary) fail<UsageError>("show takes one file");
  Warnings warnings;
  write_listing(listing_path(settings), [&](io::Sink& out) {
    if (is_of_binary) {
      const elf::Binary binary(reading.correlated_binaries.front());
      out.write(instr::describe_correlation(instr::correlation_of(binary), settings.show));
    } else {
      warnings = show_file(settings.operands.front(), reading, settings.show, settings.llvm, out);
    }
  });
  log_warnings(warnings);
  return Exit::done;
}

Exit order_command(Settings& settings) {
  if (settings.operands.size() != 1) fail<UsageError>("order takes one file");
  Warnings warnings;
  write_listing(listing_path(settings), [&](io::Sink& out) {
    warnings =
        order_file(settings.operands.front(), settings.job.reading, settings.test_traces, out);
  });
  log_warnings(warnings);
  return Exit::done;
}

Exit diff_command(Settings& settings) {
  if (settings.operands.size() != 2) fail<UsageError>("diff takes two files, the old and the new");
  const std::string path = listing_path(settings);
  settings.show.json |= settings.llvm.json;
  settings.diff.demangle = settings.show.demangle;
  std::vector<Profile> sides = Profile::load_all(settings.operands, settings.job.reading);
  const Difference difference = compare(std::move(sides[0]), sides[1], settings.diff);
  write_listing(path, [&](io::Sink& out) { out.write(render(difference, settings.show)); });
  log_warnings(difference.warnings);
  return Exit::done;
}

}  // namespace profmill::cli
