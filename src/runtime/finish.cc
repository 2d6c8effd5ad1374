#include "runtime/finish.h"

#include "instr/compare.h"
#include "instr/passes.h"
#include "instr/write.h"
#include "io/output_file.h"
#include "profile/shares.h"
#include "runtime/gates.h"
#include "runtime/load.h"
#include "runtime/output.h"
#include "runtime/passes.h"
#include "sample/compare.h"
#include "sample/function_set.h"
#include "sample/passes/match_renamed.h"
#include "sample/rewrite.h"
#include "sample/write.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// A batch may have thousands of outputs, and keeps these lists for all of them.
size_t dropped_functions_to_list(const Job& job) {
  if (!job.batch) return 1000;
  return job.batch->group_by ? 200 : 10;
}

template <class Profile>
void apply_shares(Profile& profile, const JobContext& context, const Ledger& ledger) {
  const StageClock::Timer timer(context.clock, "share");
  const std::vector<Scale> scales =
      scales_for(context.job.merging.shares, ledger.sources, accounts_of(profile));
  for_each_item(profile.functions, [&](auto& function) {
    if (function.account.contributions.empty()) return;
    scale_counts(function, scales[function.account.contributions.front().source]);
    function.account.settle(measure_of(function));
  });
  join_sources(profile);
}

/// The profile is compared as it will be written, since that is what the baseline once was.
template <class Profile>
std::optional<std::string> check_baseline(const Profile& profile, const JobContext& context,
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
  LoadedProfile old = load_profile(
      *baseline, {.kind = kind_of(Profile()), .max_input_size = job.reading.max_input_size},
      profile.names);
  auto& old_profile = std::get<Profile>(old.profile);
  try {
    if (job.merging.match_renamed && !job.encoding.use_md5)
      respell(old_profile, used_names(profile));
    return check_similarity(
        ledger.baseline_similarity.emplace(compare(old_profile, profile).similarity), *baseline,
        *job.gates.min_overlap);
  } catch (const Error& error) {
    fail("{}: {}", *baseline, error.what());
  }
}

template <class Profile>
void gate_and_write(Profile& profile, const Destination& to, const JobContext& context,
                    Ledger& ledger) {
  const Job& job = context.job;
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

template <class Profile>
void finish(Profile& profile, ProfileKind kind, Provenance& from, const JobContext& context,
            Ledger& ledger) {
  const Job& job = context.job;
  // The ledger needs the names even if a pass stops while it has taken the profile apart.
  const std::shared_ptr<NameTable> names = profile.names;
  std::optional<Steps<Profile>> steps;
  try {
    check_applies(job, kind);
    const Destination to =
        destination_for(job, from.name, {kind, profile.properties.format, from.codec_of_input});
    ledger.output = to.path;
    if (!job.merging.shares.empty()) apply_shares(profile, context, ledger);
    settle_names(profile, std::move(from.latest_names), context, ledger);
    run_passes(profile, context, steps.emplace(profile, context, ledger));
    steps->apply_budgets(to);
    gate_and_write(profile, to, context, ledger);
    steps->books().collect_incidents(accounts_of(profile));
  } catch (const Error& error) {
    ledger.stop(Ledger::Status::failed, error.what());
    ledger.wrong_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
  }
  if (steps) steps->books().close(dropped_functions_to_list(job), context.explained);
}

}  // namespace

void finish_output(AnyProfile profile, Provenance from, const JobContext& context, Ledger& ledger) {
  std::visit([&](auto& of_kind) { finish(of_kind, kind_of(profile), from, context, ledger); },
             profile);
#ifndef __SANITIZE_ADDRESS__  // the leak checker is to see everything freed
  if (context.job.ends_process && !context.job.batch) {
    [[gnu::used, maybe_unused]] static const AnyProfile* left_to_the_system = nullptr;
    left_to_the_system = new AnyProfile(std::move(profile));
  }
#endif
}

}  // namespace profmill
