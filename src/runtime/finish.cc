#include "runtime/finish.h"

#include "io/output_file.h"
#include "runtime/bookkeeper.h"
#include "runtime/gates.h"
#include "runtime/load.h"
#include "runtime/output.h"
#include "runtime/passes.h"
#include "sample/compare.h"
#include "sample/write.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// The profile is compared as it will be written, since that is what the baseline once was.
std::optional<std::string> check_baseline(const sample::Profile& profile, const JobContext& context,
                                          Ledger& ledger) {
  const Job& job = context.job;
  const std::optional<std::string> baseline = baseline_for(job, ledger.output);
  if (!baseline || !job.gates.min_overlap) return std::nullopt;
  if (baseline != job.gates.baseline && !io::identity_of(*baseline)) {
    ledger.warnings.emplace_back(
        "the baseline folder has no such file, so the output is not compared");
    return std::nullopt;
  }
  const StageClock::Timer timer(context.clock, "baseline");
  const LoadedProfile old =
      load_profile(*baseline, {.max_input_size = job.reading.max_input_size}, profile.names);
  try {
    return check_similarity(
        ledger.baseline_similarity.emplace(compare(old.profile, profile).similarity), *baseline,
        *job.gates.min_overlap);
  } catch (const Error& error) {
    fail("{}: {}", *baseline, error.what());
  }
}

void make_output(sample::Profile& profile, const JobContext& context, const OutputHints& hints,
                 Bookkeeper& books, Ledger& ledger) {
  const Job& job = context.job;
  const Destination to =
      destination_for(job, hints.name, profile.properties.format, hints.codec_of_input);
  ledger.output = to.path;
  run_passes(profile, context, to, books);

  std::optional<std::string> refusal = check_figures(ledger, job.gates);
  if (!refusal && (!to.path.empty() || job.encoding.format)) {
    const StageClock::Timer timer(context.clock, "fit");
    fit_to_format(profile, to.format, job.encoding, ledger.warnings);
  }
  if (!refusal) refusal = check_baseline(profile, context, ledger);
  if (refusal) return ledger.stop(Ledger::Status::refused, *std::move(refusal));
  if (to.path.empty()) return;

  const StageClock::Timer timer(context.clock, "write");
  if (job.batch) io::create_parent_folders(to.path);
  write_output(profile, to);
}

}  // namespace

void finish_output(sample::Profile profile, const JobContext& context, const OutputHints& hints,
                   Ledger& ledger) {
  settle_names(profile, context, ledger.warnings);
  Bookkeeper books(profile, ledger, context.clock);
  try {
    make_output(profile, context, hints, books, ledger);
  } catch (const Error& error) {
    ledger.stop(Ledger::Status::failed, error.what());
    ledger.wrong_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
    profile.functions.clear();  // a pass may have stopped halfway
  }
  books.close();
}

}  // namespace profmill
