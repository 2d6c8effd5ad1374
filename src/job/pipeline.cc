#include "job/pipeline.h"

#include "io/file_digest.h"
#include "job/gates.h"
#include "job/kinds.h"
#include "job/pass_driver.h"
#include "job/plan/runs.h"
#include "ledger/figures.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// A batch may have thousands of outputs, and keeps these lists for all of them.
size_t dropped_functions_to_list(const Plan& plan) {
  if (!plan.job().batch) return most_dropped_listed;
  return plan.has_groups ? 200 : 10;
}

/// The first stage of redaction: see names/stand_ins.h. Functions stay apart, since for `--share`
/// each source still has its own.
template <class Profile>
StandIns conceal(Profile& profile, const JobContext& context,
                 std::function<std::string(std::string_view)> spelling_in_output = {}) {
  const Redaction& redaction = context.redaction;
  const StageClock::Timer timer(context.clock, "conceal");
  if (has_hashed_input(profile) && !profile.functions.empty() && !redaction.can_judge_hashes())
    fail("an input has only hashed names, and {}", redaction.hash_obstacle());
  StandIns stand_ins(redaction, list_names(profile), *profile.names,
                     {context.job.merging.match_renamed, std::move(spelling_in_output)});
  if (!stand_ins.empty()) replace_all_names(profile, std::cref(stand_ins));
  return stand_ins;
}

template <class Profile>
class Pipeline {
 public:
  Pipeline(Sum& sum, const Destination& to, const JobContext& context, OutputTask& task)
      : sum_(sum),
        profile_(std::get<Profile>(sum.profile)),
        to_(to),
        context_(context),
        job_(context.job),
        binary_(task.output->binary),
        ledger_(task.ledger) {}

  /// All that happens to one output, once its inputs are merged.
  FinishedOutput run() {
    generate();
    share();
    ledger_.counts_object_files = !HasNames<Profile>;
    if constexpr (HasNames<Profile>) rename_and_conceal();
    PassDriver<Profile>& driver = driver_.emplace(profile_, context_, to_, ledger_);
    driver.run_passes(/*after_budgets=*/false);
    driver.apply_budgets();
    driver.run_passes(/*after_budgets=*/true);

    FinishedOutput finished;
    Gates gates = job_.gates;
    gates.allow_empty |= has_data_beside_functions(profile_);
    std::optional<std::string> refusal = check_figures(ledger_, gates);
    if (!refusal) {
      fit();
      refusal = check_baseline(finished.baseline_digest);
    }
    driver.books().collect_incidents(accounts_of(profile_));
    if (refusal) ledger_.stop(Ledger::Status::refused, *refusal);
    if (!refusal && !to_.path.empty()) finished.files = write();
    return finished;
  }

  /// Call last, also if `run` has thrown.
  void close_ledger() {
    if (!driver_) return;
    driver_->books().explain(context_.explained, stand_ins_);
    driver_->books().close(dropped_functions_to_list(context_.plan));
  }

 private:
  void generate() {
    if (job_.reading.profiled_binaries.empty()) return;
    const StageClock::Timer timer(context_.clock, "generate");
    generate_functions(profile_, {job_, context_.binaries, binary_, to_.target, ledger_});
  }

  /// Joining the sources drops what conflicts. The shares are of the rest, which a trial finds.
  std::vector<Scale> scales_after_conflicts() {
    if (!may_conflict(profile_))
      return scales_for(job_.merging.shares, ledger_.sources, accounts_of(profile_));
    Profile trial = profile_;
    join_repeats(trial);
    return scales_for(job_.merging.shares, ledger_.sources, accounts_of(trial));
  }

  void share() {
    if (job_.merging.shares.empty()) return;
    const StageClock::Timer timer(context_.clock, "share");
    const std::vector<Scale> scales = scales_after_conflicts();
    for_each_item(profile_.functions, [&](auto& function) {
      if (function.account.contributions.empty()) return;
      scale_counts(function, scales[function.account.first_source()]);
      function.account.settle(measure_of(function));
    });
    join_repeats(profile_);
  }

  void remap() {
    const auto remapped = [&](NameId name) { return context_.remapping.apply(name, *names_); };
    rename(profile_, remapped);
    for (std::vector<NameId>* list : {&sum_.latest_names, symbol_list(profile_)}) {
      if (list != nullptr) std::ranges::transform(*list, list->begin(), remapped);
    }
    if (has_hashed_input(profile_))
      ledger_.warnings.push_back({Warning::Kind::hashes_not_remapped});
  }

  /// Gives the profile its final names, or stand-ins for those that are redacted.
  void rename_and_conceal() {
    // Where renaming joins two functions, their names can decide which comes first. So that one
    // machine and a join agree, both then see stand-ins.
    const bool renames = !context_.remapping.empty() || job_.merging.match_renamed;
    const StandIns of_inputs = renames ? conceal_inputs(sum_, context_) : StandIns();
    if (!context_.remapping.empty()) remap();
    if (job_.merging.match_renamed) {
      const StageClock::Timer timer(context_.clock, "match-renamed");
      Renamed& renamed = ledger_.renamed.emplace(respell(profile_, std::move(sum_.latest_names)));
      renamed.last_input = ledger_.inputs[sum_.latest].path;
    }
    for (const io::ListLine& symbol : context_.extra_symbols) {
      if (std::vector<NameId>* symbols = symbol_list(profile_))
        symbols->push_back(names_->intern(symbol.text));
    }
    if (context_.redaction.is_active()) {
      stand_ins_ = conceal(profile_, context_, spelling_in(profile_, to_.target));
      // A name and its hash get the same stand-in.
      if (!stand_ins_.empty()) join_repeats(profile_);
      stand_ins_.learn_names_from(of_inputs);
      ledger_.redacted = stand_ins_.figures();
    }
    unify_names(profile_, ledger_.warnings);
  }

  /// After this, the profile has exactly the names that will be written.
  void fit() {
    if (!to_.path.empty() || job_.encoding.format) {
      const StageClock::Timer timer(context_.clock, "fit");
      fit_to_format(profile_, to_.target, ledger_.warnings);
      if (validates()) check_valid(profile_);
    }
    if (!context_.redaction.is_active()) return;
    const StageClock::Timer timer(context_.clock, "verify");
    if constexpr (HasNames<Profile>)
      context_.redaction.require_absent(list_names(profile_), *names_);
  }

  /// None if a folder or archive of baselines has none for this output. Sets the path that was
  /// read.
  std::optional<LoadedProfile> load_baseline(std::string& path,
                                             std::optional<std::string>& digest) const try {
    const Reading reading{.kind = KindOf<Profile>::id,
                          .max_input_size = job_.reading.max_input_size};
    if (context_.baseline_archive) {
      const std::string name = name_in_batch(job_, ledger_.output);
      path = io::join_path(path, name);
      const auto member = context_.baseline_archive->fetch(name);
      if (!member) return std::nullopt;
      return load_profile(path, reading, names_, [&] { return member->open(false); });
    }
    // On its first run, a job has not yet written what it compares with.
    const bool may_be_missing =
        path != job_.gates.baseline || context_.plan.named.is_own_baseline();
    if (may_be_missing && !io::exists(path)) {
      digest.emplace();
      return std::nullopt;
    }
    if constexpr (IsFolder<Profile>) {
      digest = digest_of_profile(path);
      return load_profile(path, reading, names_);
    }
    const io::FileDigest file(path);
    LoadedProfile loaded =
        load_profile(path, reading, names_, [&] { return io::decode(file.open()); });
    digest = file.finish();
    return loaded;
  } catch (const Error& error) {
    throw Error(context_.redaction.discreet(error.what()));
  }

  /// The profile is compared as it will be written, since that is what the baseline once was.
  std::optional<std::string> check_baseline(std::optional<std::string>& digest) {
    std::optional<std::string> path = baseline_for(job_, ledger_.output);
    if (!path || !job_.gates.min_overlap) return std::nullopt;
    const StageClock::Timer timer(context_.clock, "baseline");
    std::optional<LoadedProfile> loaded = load_baseline(*path, digest);
    if (!loaded) {
      ledger_.warnings.push_back({Warning::Kind::no_baseline});
      return std::nullopt;
    }
    auto& baseline = std::get<Profile>(loaded->profile);
    try {
      if constexpr (HasNames<Profile>) {
        if (job_.merging.match_renamed && !job_.encoding.use_md5)
          respell(baseline, used_names(profile_));
      }
      ledger_.baseline_similarity = similarity_for_gate(baseline, profile_);
    } catch (const Error& error) {
      fail("{}: {}", *path, error.what());
    }
    return check_similarity(
        ledger_, job_.gates,
        {*path, context_.baseline_archive ? job_.gates.baseline.value_or("") : *path,
         context_.output_archive ? planned_path(job_, "") : to_.path});
  }

  std::unique_ptr<PendingOutput> write() const {
    const StageClock::Timer timer(context_.clock, "write");
    if (context_.output_archive) return write_output(sum_.profile, to_, *context_.output_archive);
    if (job_.batch) io::create_parent_folders(to_.path);
    std::unique_ptr<PendingOutput> files = write_output(sum_.profile, to_);
    context_.check_cancelled();
    return files;
  }

  Sum& sum_;
  Profile& profile_;
  const Destination& to_;
  const JobContext& context_;
  const Job& job_;
  std::optional<uint32_t> binary_;
  Ledger& ledger_;
  /// The ledger needs the names even if a pass stops while it has taken the profile apart.
  std::shared_ptr<NameTable> names_ = profile_.names;
  StandIns stand_ins_;
  std::optional<PassDriver<Profile>> driver_;
};

/// Returns what `work` does, or else notes its Error in the ledger.
template <class Work>
FinishedOutput or_failure(Ledger& ledger, const Work& work) try {
  return work();
} catch (const Error& error) {
  ledger.stop(Ledger::Status::failed, error.what());
  ledger.wrong_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
  return {};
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
  to.target.like_scripts = context.plan.request.like_scripts;
  return to;
}

FinishedOutput run_pipeline(Sum sum, const JobContext& context, OutputTask& task) {
  Ledger& ledger = task.ledger;
  FinishedOutput finished = or_failure(ledger, [&] {
    const Destination to = destination_of(sum, context, task);
    ledger.output = to.path;
    return std::visit(
        [&]<class Profile>(Profile&) {
          Pipeline<Profile> pipeline(sum, to, context, task);
          FinishedOutput output = or_failure(ledger, [&] { return pipeline.run(); });
          pipeline.close_ledger();
          return output;
        },
        sum.profile);
  });
#ifndef __SANITIZE_ADDRESS__  // the leak checker is to see everything freed
  if (context.plan.request.ends_process && !context.job.batch) {
    [[gnu::used, maybe_unused]] static const AnyProfile* left_to_the_system = nullptr;
    left_to_the_system = new AnyProfile(std::move(sum.profile));
  }
#endif
  return finished;
}

StandIns conceal_inputs(Sum& sum, const JobContext& context) {
  if (!context.redaction.is_active()) return {};
  return std::visit(
      [&]<class Profile>(Profile& profile) {
        StandIns stand_ins;
        if constexpr (HasNames<Profile>) stand_ins = conceal(profile, context);
        sort_hottest_first(profile);
        // A conflict may have kept one of these names out of the sum.
        NameTable& names = *profile.names;
        for_each_item(sum.latest_names, [&](NameId& name) {
          if (names.is_hash(name)) return;
          if (const auto [is_redacted, rules] = context.redaction.judge(name, names); is_redacted)
            name = names.intern(
                stand_in_for(names.text(name), rules, context.job.merging.match_renamed));
        });
        return stand_ins;
      },
      sum.profile);
}

}  // namespace profmill
