#include "runtime/finish.h"

#include "instr/compare.h"
#include "instr/names.h"
#include "instr/passes.h"
#include "instr/write.h"
#include "io/file_digest.h"
#include "io/output_file.h"
#include "profile/shares.h"
#include "runtime/conceal.h"
#include "runtime/gates.h"
#include "runtime/load.h"
#include "runtime/output.h"
#include "runtime/passes.h"
#include "runtime/validate.h"
#include "sample/compare.h"
#include "sample/function_set.h"
#include "sample/names.h"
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

bool may_conflict(const sample::Profile& profile) {
  return profile.properties.probes;
}

bool may_conflict(const instr::Profile& /*profile*/) {
  return true;
}

/// Joining the sources drops what conflicts. The shares are of the rest, which a trial finds.
template <class Profile>
std::vector<Scale> scales_after_conflicts(Profile& profile, const Job& job, const Ledger& ledger) {
  if (!may_conflict(profile))
    return scales_for(job.merging.shares, ledger.sources, accounts_of(profile));
  Profile trial = profile;
  join_sources(trial);
  return scales_for(job.merging.shares, ledger.sources, accounts_of(trial));
}

template <class Profile>
void apply_shares(Profile& profile, const JobContext& context, const Ledger& ledger) {
  const StageClock::Timer timer(context.clock, "share");
  const std::vector<Scale> scales = scales_after_conflicts(profile, context.job, ledger);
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
                                          Ledger& ledger, std::optional<std::string>& digest) {
  const Job& job = context.job;
  const std::optional<std::string> baseline = baseline_for(job, ledger.output);
  if (!baseline || !job.gates.min_overlap) return std::nullopt;
  if (baseline != job.gates.baseline && !io::exists(*baseline)) {
    digest.emplace();
    ledger.warnings.push_back({Warning::Kind::no_baseline});
    return std::nullopt;
  }
  const StageClock::Timer timer(context.clock, "baseline");
  const io::FileDigest file(*baseline);
  LoadedProfile old;
  try {
    old = load_profile(*baseline, file.open(),
                       {.kind = kind_of(Profile()), .max_input_size = job.reading.max_input_size},
                       profile.names);
  } catch (const Error& error) {
    throw Error(context.redaction.discreet(error.what()));
  }
  digest = file.finish();
  auto& old_profile = std::get<Profile>(old.profile);
  try {
    if (job.merging.match_renamed && !job.encoding.use_md5)
      respell(old_profile, used_names(profile));
    return check_similarity(
        ledger.baseline_similarity.emplace(similarity_for_gate(old_profile, profile)), *baseline,
        *job.gates.min_overlap);
  } catch (const Error& error) {
    fail("{}: {}", *baseline, error.what());
  }
}

template <class Profile>
void gate_and_write(Profile& profile, const Destination& to, const JobContext& context,
                    Ledger& ledger, FinishedOutput& finished) {
  const Job& job = context.job;
  std::optional<std::string> refusal = check_figures(ledger, job.gates);
  if (!refusal && (!to.path.empty() || job.encoding.format)) {
    const StageClock::Timer timer(context.clock, "fit");
    fit_to_format(profile, to.format, job.encoding, ledger.warnings);
  }
  if (!refusal && context.redaction.is_active()) {
    const StageClock::Timer timer(context.clock, "verify");
    context.redaction.require_absent(list_names(profile), *profile.names);
  }
  if (!refusal) refusal = check_baseline(profile, context, ledger, finished.baseline_digest);
  if (refusal) return ledger.stop(Ledger::Status::refused, *std::move(refusal));
  if (to.path.empty()) return;

  const StageClock::Timer timer(context.clock, "write");
  if (job.batch) io::create_parent_folders(to.path);
  finished.files = write_output(profile, to);
}

template <class Profile>
FinishedOutput finish(Profile& profile, Sum& sum, const JobContext& context, OutputTask& task) {
  const Job& job = context.job;
  Ledger& ledger = task.ledger;
  // The ledger needs the names even if a pass stops while it has taken the profile apart.
  const std::shared_ptr<NameTable> names = profile.names;
  std::optional<Steps<Profile>> steps;
  StandIns stand_ins;
  FinishedOutput finished;
  try {
    const Destination to = destination_of(sum, context, task);
    ledger.output = to.path;
    // Where renaming joins two functions, their names can decide which comes first. So that one
    // machine and a join agree, both then see stand-ins.
    const StandIns of_inputs = !context.remapping.empty() || job.merging.match_renamed
                                   ? conceal_inputs(sum, context)
                                   : StandIns();
    if (!job.merging.shares.empty()) apply_shares(profile, context, ledger);
    stand_ins = settle_names(profile, std::move(sum.latest_names), context, to, ledger);
    stand_ins.learn_names_from(of_inputs);
    if (ledger.renamed) ledger.renamed->last_input = ledger.inputs[sum.latest].path;
    if (context.redaction.is_active()) ledger.redacted = stand_ins.figures();
    run_passes(profile, context, to, steps.emplace(profile, context, ledger));
    gate_and_write(profile, to, context, ledger, finished);
    steps->books().collect_incidents(accounts_of(profile));
  } catch (const Error& error) {
    ledger.stop(Ledger::Status::failed, error.what());
    ledger.wrong_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
    finished.files.reset();
  }
  if (steps) {
    steps->books().explain(context.explained, stand_ins);
    steps->books().close(dropped_functions_to_list(job));
  }
  return finished;
}

}  // namespace

void FinishedOutput::commit(Ledger& ledger,
                            const std::function<void(const PendingOutput&)>& announce) const try {
  if (!files) return;
  if (announce) announce(*files);
  files->commit();
} catch (const Error& error) {
  ledger.stop(Ledger::Status::failed, error.what());
}

Destination destination_of(const Sum& sum, const JobContext& context, const OutputTask& task) {
  const ProfileKind kind = kind_of(sum.profile);
  check_applies(context.job, kind);
  const std::optional<Format> format =
      std::visit([](const auto& profile) { return profile.properties.format; }, sum.profile);
  Destination to = destination_for(context.job, task.output->name, {kind, format, sum.codec});
  // A file that is processed in place stays an input.
  to.is_marked = context.plan.marks_outputs && !task.output->replaces_input;
  return to;
}

FinishedOutput finish_output(Sum sum, const JobContext& context, OutputTask& task) {
  FinishedOutput finished =
      std::visit([&](auto& profile) { return finish(profile, sum, context, task); }, sum.profile);
#ifndef __SANITIZE_ADDRESS__  // the leak checker is to see everything freed
  if (context.job.ends_process && !context.job.batch) {
    [[gnu::used, maybe_unused]] static const AnyProfile* left_to_the_system = nullptr;
    left_to_the_system = new AnyProfile(std::move(sum.profile));
  }
#endif
  return finished;
}

}  // namespace profmill
