#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "inspect/binary_match.h"
#include "inspect/name_search.h"
#include "io/file.h"
#include "text/table.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

void list_findings(const std::vector<SearchedFile>& files, const Redaction& unwanted,
                   io::Sink& out) {
  for (const SearchedFile& file : files) {
    const std::string path = printable(file.path);
    for (const NameHit& hit : file.hits) {
      out.write(fmt::format("{}: {}: {} ({})\n", path, hit.where, printable(hit.name),
                            describe(unwanted.rules()[hit.rule].label)));
    }
    for (const std::string& doubt : file.doubts)
      out.write(fmt::format("{}: cannot tell: {}\n", path, doubt));
  }
}

Exit judge(const std::vector<SearchedFile>& files) {
  uint64_t hits = 0;
  uint64_t with_hits = 0;
  uint64_t in_doubt = 0;
  for (const SearchedFile& file : files) {
    hits += file.hits.size();
    with_hits += file.hits.empty() ? 0U : 1U;
    in_doubt += file.doubts.empty() ? 0U : 1U;
  }
  if (hits > 0)
    log_error(fmt::format("found {} in {} of {}", count_of(hits, "name"), with_commas(with_hits),
                          count_of(files.size(), "file")));
  if (in_doubt > 0)
    log_error(fmt::format("for {}, hashes or unknown sections make it impossible to tell",
                          count_of(in_doubt, "file")));
  return hits + in_doubt > 0 ? Exit::refused : Exit::done;
}

Exit check_absent(const Settings& settings) {
  const Redaction unwanted(rules_from("--absent", settings.absent_patterns, settings.absent_lists),
                           false);
  JobRequest request = request_of(settings);
  request.job.output.reset();
  request.merges_inputs = false;
  request.reports = {std::string(io::standard_stream)};
  std::ranges::copy(settings.absent_lists, std::back_inserter(request.lists));
  // A bad file fails the check, but the others are still searched.
  request.job.failures.mode = FailureMode::skip;

  std::vector<SearchedFile> files;
  const Outcome outcome = run_with_progress(std::move(request), search_names(unwanted, files));
  write_listing(std::string(io::standard_stream),
                [&](io::Sink& out) { list_findings(files, unwanted, out); });
  const Exit reading = conclude(outcome, settings);
  const Exit verdict = judge(files);
  if (reading != Exit::done) return reading;
  if (outcome.ledger.count(InputRecord::Status::invalid) > 0) return Exit::failed;
  if (verdict == Exit::done)
    log_progress(fmt::format("No name matches in {}.", count_of(files.size(), "file")));
  return verdict;
}

Exit check_against(const Settings& settings, const std::string& binary) {
  const MatchSettings& options = settings.match;
  const BinaryMatch match = match_with_binary(settings.operands.front(), binary, options.recordings,
                                              settings.job.reading);
  write_listing(std::string(io::standard_stream),
                [&](io::Sink& out) { out.write(render(match, settings.show)); });
  log_warnings(match.warnings);
  const Change& samples = match.samples;
  if (!options.least ||
      (samples.before > 0 &&
       compare_share(samples.exact_after(), samples.exact_before(), *options.least) >= 0))
    return Exit::done;
  log_error(fmt::format("{} has {} of the profile's samples, less than --min-matched {:g}%", binary,
                        percent(fraction(samples.exact_after(), samples.exact_before())),
                        100 * options.least->fraction()));
  return Exit::refused;
}

}  // namespace

Exit check_command(Settings& settings) {
  const bool checks_absent = !settings.absent_patterns.empty() || !settings.absent_lists.empty();
  const std::optional<std::string>& binary = settings.match.binary;
  if (!checks_absent && !binary)
    fail<UsageError>("say what to check: give --absent, --absent-list or --against");
  if (checks_absent && binary) fail<UsageError>("give --absent or --against, not both");
  if (binary) {
    if (settings.operands.size() != 1) fail<UsageError>("--against takes one profile");
    return check_against(settings, *binary);
  }
  if (settings.match.least || !settings.match.recordings.empty() || settings.show.json)
    fail<UsageError>("--min-matched, --recording and --format need --against");
  return check_absent(settings);
}

}  // namespace profmill::cli
