#include <algorithm>
#include <map>

#include "job/batch_merges.h"
#include "job/destination.h"
#include "job/pipeline.h"
#include "job/run.h"
#include "job/state/fingerprint.h"
#include "job/state/leftovers.h"
#include "job/state/serialize.h"
#include "job/state/shards.h"
#include "names/demangle.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill {
namespace {

/// The inputs may have moved since, or have been read on another machine.
void respell_inputs(Ledger& stored, const OutputTask& task) {
  std::map<std::string, std::string> new_paths;
  for (size_t i = 0; const PlannedInput* input : task.inputs) {
    std::string& path = stored.inputs.at(i++).path;
    if (path != input->file.path)
      new_paths[std::exchange(path, input->file.path)] = input->file.path;
  }
  for (Warning& warning : stored.warnings) {
    if (const auto moved = new_paths.find(warning.file); moved != new_paths.end())
      warning.file = moved->second;
  }
  if (stored.renamed && new_paths.contains(stored.renamed->last_input))
    stored.renamed->last_input = new_paths[stored.renamed->last_input];
}

class BatchRun {
 public:
  BatchRun(const JobContext& context, const Batch& batch, Results& results)
      : context_(context),
        job_(context.job),
        batch_(batch),
        results_(results),
        fingerprints_(context),
        stored_(results.tasks.size()) {
    if (!context.plan.writes_archive())
      state_ = std::make_unique<BatchState>(job_, batch, results.warnings);
  }

  void run() {
    if (job_.sharding && !job_.is_shard() && !job_.dry_run) take_parts();
    if (state_ && !batch_.force) resume();
    job_.dry_run ? find_names() : make_outputs();
    if (job_.is_shard() && !job_.dry_run) write_part();
    if (state_ && !job_.is_shard()) clear_up();
  }

 private:
  StoredResult& stored_of(const OutputTask& task) {
    return stored_[static_cast<size_t>(&task - results_.tasks.data())];
  }

  std::string path_of(const StoredResult& result) const {
    return io::join_path(batch_.folder, result.file);
  }

  /// Whether the result came from the task's inputs, options and baseline as they are now. In
  /// place, the input is gone, and the recipe must do.
  bool is_valid(const StoredResult& result, const OutputTask& task,
                std::vector<std::string>& digests) const {
    const StoredResult now = fingerprints_.outline(task);
    if (result.recipe != now.recipe || result.origin != now.origin) return false;
    if (result.replaced_input() && !result.content.empty()) return true;
    if (result.build != now.build || result.fingerprint.empty()) return false;
    if (digests.empty()) digests = digest_inputs(task, context_.reader);
    return result.fingerprint ==
           fingerprints_.fingerprint(task, digests, fingerprints_.baseline(path_of(result)));
  }

  void finish_with(const StoredResult& result, OutputTask& task) {
    if (result.build == fingerprints_.build()) {
      auto ledger = deserialize<Ledger>(result.payload);
      respell_inputs(ledger, task);
      task.ledger = std::move(ledger);
    } else {
      task.ledger.inputs.front().status = InputRecord::Status::ok;
      task.ledger.warnings.push_back({Warning::Kind::figures_lost});
    }
    task.ledger.output = path_of(result);
    task.is_finished = true;
    stored_of(task) = result;
  }

  void resume() {
    const StageClock::Timer timer(context_.clock, "resume");
    for_each_index(state_->earlier().empty() ? 0 : stored_.size(), 1,
                   [&](size_t i) { resume(results_.tasks[i]); });
  }

  /// State holds no redacted name, so to show one takes the inputs. In place, those are gone.
  bool lacks_names_to_explain(const StoredResult& result) const {
    return context_.redaction.is_active() && !job_.explain.empty() && !result.replaced_input() &&
           std::ranges::any_of(deserialize<Ledger>(result.payload).explained, &Fate::is_redacted);
  }

  void resume(OutputTask& task) {
    const auto earlier = state_->earlier().find(task.output->name);
    if (task.is_finished || earlier == state_->earlier().end()) return;
    std::vector<std::string> digests;
    for (const StoredResult& result : earlier->second) {
      if (!is_valid(result, task, digests) || !result.is_as_written(batch_.folder)) continue;
      if (lacks_names_to_explain(result)) continue;
      finish_with(result, task);
      task.ledger.up_to_date = true;
      return;
    }
    // Another build may digest the same options otherwise, and trimming twice cannot be undone.
    if (task.output->replaces_input &&
        std::ranges::any_of(earlier->second, [&](const StoredResult& result) {
          return result.replaced_input() && result.build != fingerprints_.build() &&
                 result.is_as_written(batch_.folder);
        })) {
      task.fail(
          "another build of profmill has processed it in place, with options that may differ; "
          "--force processes it again");
    }
  }

  void take_parts() {
    const StageClock::Timer timer(context_.clock, "join");
    const Sharding& sharding = sharding_of(job_);
    for (size_t index = 0; const std::vector<size_t>& portion : deal_batch(context_.plan)) {
      if (const std::optional<std::vector<StoredResult>> part = read_part(sharding, index)) {
        if (part->size() != portion.size()) reject_part(sharding, index, stale_part);
        for_each_index(portion.size(), 1,
                       [&](size_t i) { take((*part)[i], results_.tasks[portion[i]], index); });
        if (context_.output_archive) context_.output_archive->add_from_shard(index, *part);
      } else {
        results_.warnings.push_back(older_part_warning(sharding, index));
      }
      ++index;
    }
  }

  void take(const StoredResult& result, OutputTask& task, size_t shard) {
    if (task.is_finished) return;
    std::vector<std::string> digests;
    if (result.name != task.output->name || !is_valid(result, task, digests))
      reject_part(sharding_of(job_), shard, stale_part);
    if (state_ && !result.content.empty() && !result.is_as_written(batch_.folder)) {
      reject_part(sharding_of(job_), shard,
                  fmt::format("its output {} {} since", path_of(result),
                              io::exists(path_of(result)) ? "has been changed" : "is gone"));
    }
    finish_with(result, task);
  }

  StoredResult result_of(const OutputTask& task, const std::optional<std::string>& baseline) const {
    StoredResult result = fingerprints_.outline(task);
    result.file = name_in_batch(job_, task.ledger.output);
    result.fingerprint =
        fingerprints_.fingerprint(task, digests_as_read(task, context_.reader),
                                  fingerprints_.baseline(task.ledger.output, baseline));
    Ledger portable = task.ledger;
    portable.output.clear();
    for (Fate& fate : portable.explained) {
      if (fate.is_redacted) fate.name.clear();
    }
    result.payload = serialize(portable);
    return result;
  }

  void make_outputs() {
    merge_outputs(context_, results_.tasks, [&](Sum sum, OutputTask& task) {
      FinishedOutput finished = run_pipeline(std::move(sum), context_, task);
      if (!state_ && !job_.is_shard()) return finished.commit(task.ledger);
      StoredResult result;
      finished.commit(task.ledger, [&](const PendingOutput& files) {
        result = result_of(task, finished.baseline_digest);
        result.content = files.profile_digest();
        result.imports = files.imports_digest();
        if (state_) state_->announce(result);
      });
      const bool is_written = task.ledger.status == Ledger::Status::done;
      stored_of(task) = is_written ? std::move(result) : result_of(task, finished.baseline_digest);
    });
  }

  /// In the dry run of a job file, the inputs of a group may not have been written yet.
  bool has_known_name(const OutputTask& task) const {
    return !appends_suffix(job_) || std::ranges::none_of(task.inputs, &PlannedInput::is_promised);
  }

  /// A group's suffix follows from its valid inputs, so a dry run must read them to know it.
  void find_names() {
    if (!appends_suffix(job_)) return;
    for (OutputTask& task : results_.tasks) {
      if (!has_known_name(task)) {
        task.ledger.output += ".*";
        task.is_finished = true;
      }
    }
    merge_outputs(context_, results_.tasks, [&](const Sum& sum, OutputTask& task) {
      try {
        task.ledger.output = destination_of(sum, context_, task).path;
      } catch (const UsageError& error) {
        task.fail(error.what());
      }
    });
  }

  /// Failed and refused outputs are in it too, since the join reports them.
  void write_part() {
    for (const OutputTask& task : results_.tasks) {
      if (stored_of(task).name.empty()) stored_of(task) = result_of(task, std::nullopt);
    }
    if (context_.output_archive) context_.output_archive->commit();
    const Sharding& sharding = sharding_of(job_);
    write_store(part_path(sharding, sharding.index.value_or(0)), StoreKind::part, stored_);
  }

  bool is_redacted(const Fate& fate) const {
    return std::ranges::any_of(names_in_context(fate.name), [&](std::string_view name) {
      return !name.empty() && context_.redaction.judge(name).is_redacted;
    });
  }

  /// An earlier run may have had other patterns, or none, and its ledger then names functions that
  /// are now redacted. So may its warning about conflicts or overflows.
  void forget_names(StoredResult& result) const {
    if (result.build != fingerprints_.build() || result.payload.empty())
      return result.payload.clear();
    auto ledger = deserialize<Ledger>(result.payload);
    const auto is_secret = [this](const Fate& fate) { return is_redacted(fate); };
    if (std::ranges::none_of(ledger.dropped, is_secret) &&
        std::ranges::none_of(ledger.explained, is_secret) &&
        ledger.conflicts.records + ledger.saturated_functions == 0)
      return;
    ledger.dropped.clear();
    ledger.explained.clear();
    ledger.warnings.clear();
    result.payload = serialize(ledger);
    result.fingerprint.clear();
  }

  void clear_up() {
    // From here on, a result has a file only if that is in place, or would be after a dry run.
    for (const OutputTask& task : results_.tasks) {
      StoredResult& result = stored_of(task);
      if (result.name.empty()) result = fingerprints_.outline(task);
      const bool is_done = task.ledger.status == Ledger::Status::done && !task.ledger.is_unsampled;
      result.file = is_done && has_known_name(task) ? name_in_batch(job_, task.ledger.output) : "";
    }
    std::vector<StoredResult> staying =
        clear_leftovers(context_.plan, batch_, *state_, stored_, results_);
    if (job_.dry_run) return;
    std::erase_if(stored_, [](const StoredResult& result) { return result.file.empty(); });
    for (StoredResult& result : staying) {
      if (context_.redaction.is_active()) forget_names(result);
    }
    std::ranges::move(staying, std::back_inserter(stored_));
    try {
      state_->replace(std::move(stored_));
    } catch (const Error& error) {
      results_.warnings.push_back({Warning::Kind::state_not_saved, {}, error.what()});
    }
  }

  const JobContext& context_;
  const Job& job_;
  const Batch& batch_;
  Results& results_;
  /// Null if the batch writes an archive.
  std::unique_ptr<BatchState> state_;
  Fingerprints fingerprints_;
  /// For each task, its result; without a name as long as there is none.
  std::vector<StoredResult> stored_;
};

}  // namespace

void run_batch(const JobContext& context, const Batch& batch, Results& results) {
  BatchRun(context, batch, results).run();
}

}  // namespace profmill
