#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "cli/commands/commands.h"
#include "cli/commands/report_files.h"
#include "cli/console.h"
#include "cli/process.h"
#include "cli/progress.h"
#include "job/plan/runs.h"
#include "job/run.h"
#include "job/sequence.h"
#include "report/terminal.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

bool is_redaction_pattern(std::string_view option, const Passes& passes) {
  return option == "redact" ||
         (passes.drop_everywhere && (option == "function" || option == "no-function"));
}

Exit print_plan(const Outcome& outcome, const Settings& settings) {
  // A job that could not be planned has nothing to list.
  if (outcome.ledger.inputs.empty() ||
      (outcome.outputs && outcome.ledger.status != Ledger::Status::done))
    return conclude(outcome, settings);
  std::string text = outcome.outputs ? "batch" : "merge";
  std::map<const Option*, size_t> uses;
  for (const auto& [option, value] : settings.given) {
    if (option->names.front() == std::string_view("dry-run")) continue;
    const bool plain_flag = option->value.empty() && value == "true";
    text += " " + dashed(option->names.front());
    if (is_redaction_pattern(option->names.front(), settings.job.passes)) {
      text += fmt::format("=(pattern {})", ++uses[option]);
    } else if (!plain_flag) {
      text += "=" + printable(value);
    }
  }
  print(fmt::format("{}\n{}", text, report::plan_listing(outcome)));
  log_warnings(outcome.ledger.warnings);
  return Exit::done;
}

Exit print_summary(const Outcome& outcome, const Job& job, const Settings& settings) {
  const Ledger& ledger = outcome.ledger;
  const uint64_t inputs_read = ledger.count(InputRecord::Status::ok);
  if (job.is_shard()) {
    log_progress(fmt::format("Read {} for this shard.", count_of(inputs_read, "input")));
  } else if (ledger.status != Ledger::Status::failed || (outcome.outputs && inputs_read > 0)) {
    log_progress(report::retention_summary(outcome));
  }
  if (!job.explain.empty() && !job.is_shard() && ledger.functions.before > 0)
    log_requested(report::explanations(ledger));
  return conclude(outcome, settings);
}

class JobRunner {
 public:
  JobRunner(std::vector<JobRequest> requests, std::span<const Settings> settings,
            NewFolders new_folders)
      : sequence_(std::move(requests)), settings_(settings), new_folders_(new_folders) {}

  Exit run() {
    std::vector<size_t> selected;
    for (size_t job = 0; job < settings_.size(); ++job) {
      if (sequence_.plan_of(job).request.is_selected) selected.push_back(job);
    }
    // Listing the inputs may take long or fail, so the reports of a single job are opened first.
    // But no folder is created for a job that may yet be refused.
    if (selected.size() == 1 &&
        (new_folders_ == NewFolders::none || has_report_folders(selected[0])))
      open_reports(selected[0]);
    display_.emplace();
    allow_huge_pages(false);
    reporting_failure([&] { sequence_.plan(); });

    Exit worst = Exit::done;
    for (const size_t job : selected) {
      set_console({.quiet = settings_[job].quiet, .json = settings_[job].json_log});
      if (selected.size() > 1) log_progress(fmt::format("Job {}:", name_of(job)));
      // Runs are read one small file at a time, and huge pages would add half to their memory.
      allow_huge_pages(!reads_runs(sequence_.plan_of(job)));
      const Exit exit = guarded([&] { return reporting_failure([&] { return run_job(job); }); });
      display_.reset();
      reports_.reset();
      if (exit == Exit::done) continue;
      failed_.insert(job);
      if (worst == Exit::done || exit < worst) worst = exit;
    }
    return worst;
  }

 private:
  /// Wrong usage writes nothing. Any other exception is a failure of the job, and is reported.
  template <class Step>
  std::invoke_result_t<Step> reporting_failure(const Step& step) try {
    return step();
  } catch (const UsageError&) {
    throw;
  } catch (...) {
    if (reports_) reports_->write_failure(current_failure());
    throw;
  }

  const std::string& name_of(size_t job) const { return sequence_.plan_of(job).request.name; }

  bool has_report_folders(size_t job) const {
    return std::ranges::all_of(sequence_.plan_of(job).request.reports, [](const std::string& path) {
      return io::exists(io::join_path(io::split_path(path).first, "."));
    });
  }

  /// Of a job on several machines, only the join has reports.
  void open_reports(size_t job) {
    const JobRequest& request = sequence_.plan_of(job).request;
    if (reports_ || request.job.dry_run || request.job.is_shard()) return;
    for (const std::string& path : request.reports) {
      if (new_folders_ == NewFolders::as_needed) io::create_parent_folders(path);
    }
    reports_.emplace(request);
  }

  Exit run_job(size_t job) {
    const Plan& plan = sequence_.plan_of(job);
    if (plan.is_left_to_join && plan.job().is_shard()) {
      log_progress("It reads what an earlier job writes, so the join runs it.");
      return Exit::done;
    }
    open_reports(job);
    const auto earlier =
        std::ranges::find_if(plan.waits_for, [&](size_t other) { return failed_.contains(other); });
    if (earlier != plan.waits_for.end()) {
      Outcome outcome = failed_outcome(
          plan.request, fmt::format("job {} is not run, because it reads what job {} did not write",
                                    name_of(job), name_of(*earlier)));
      outcome.ledger.status = Ledger::Status::refused;
      if (reports_) reports_->write(outcome);
      return conclude(outcome, settings_[job]);
    }
    if (new_folders_ == NewFolders::as_needed && !plan.job().dry_run)
      io::create_parent_folders(plan.job().output.value_or(""));

    const Outcome outcome =
        profmill::run_job(sequence_, job, (display_ ? *display_ : display_.emplace()).progress);
    display_.reset();
    if (plan.job().dry_run) return print_plan(outcome, settings_[job]);
    const Exit exit = guarded([&] { return print_summary(outcome, plan.job(), settings_[job]); });
    return !reports_ || reports_->write(outcome) ? exit : Exit::failed;
  }

  JobSequence sequence_;
  std::span<const Settings> settings_;
  NewFolders new_folders_;
  std::set<size_t> failed_;
  /// Those of the job whose turn it is.
  std::optional<ReportFiles> reports_;
  std::optional<ProgressDisplay> display_;
};

}  // namespace

Exit run_jobs(std::vector<JobRequest> requests, std::span<const Settings> settings,
              NewFolders new_folders) {
  return JobRunner(std::move(requests), settings, new_folders).run();
}

}  // namespace profmill::cli
