// `merge` and `batch`.

#include <deque>
#include <filesystem>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "cli/values.h"
#include "io/output_file.h"
#include "profmill/run.h"
#include "report/forms.h"
#include "report/terminal.h"

namespace profmill::cli {
namespace {

std::string default_parts_folder(const Settings& settings) {
  const Job& job = settings.job;
  if (job.batch) return job.batch->folder + "/.profmill";
  std::filesystem::path beside =
      job.output.value_or(settings.reports.empty() ? "-" : settings.reports.front());
  return beside == io::standard_stream
             ? ""
             : beside.replace_filename(".profmill-parts-" + beside.filename().native());
}

/// The inputs come in llvm-profdata's order, and then the labelled ones.
template <class ReadList>
Job assemble(const Settings& settings, const ReadList& read_list) {
  Job job = settings.job;
  const auto append = [&](const std::vector<Input>& inputs) {
    for (const Input& input : inputs)
      job.inputs.emplace_back(input).path = settings.resolve(input.path);
  };
  for (const std::string& path : settings.operands) append({{.path = parse_path(path)}});
  append(settings.weighted_inputs);
  for (const std::string& list : settings.input_lists) append(read_list(list));
  append(settings.source_inputs);
  if (!job.batch && !job.output && settings.reports.empty() && job.explain.empty())
    job.output = io::standard_stream;
  if (job.sharding)
    job.sharding->parts_folder = settings.parts_folder.value_or(default_parts_folder(settings));
  return job;
}

void check_report_path(const std::string& report, const Job& job) {
  report::form_of(report);
  const std::optional<io::FileIdentity> old_report = io::identity_of(report);
  const auto normal = [](const std::string& path) {
    return std::filesystem::absolute(path).lexically_normal();
  };
  const auto refuse_same = [&](const std::string& other) {
    if (old_report ? old_report == io::identity_of(other) : normal(report) == normal(other)) {
      fail<UsageError>("--report: {} would overwrite the profile {}", report, other);
    }
  };
  if (job.output) refuse_same(*job.output);
  for (const Input& input : job.inputs) refuse_same(input.path);
}

Exit print_plan(const Job& job, const Settings& settings) {
  const Outcome outcome = run(job);
  std::string text = job.batch ? "batch" : "merge";
  for (const auto& [option, value] : settings.given) {
    if (option->names.front() == std::string_view("dry-run")) continue;
    const bool plain_flag = option->value.empty() && value == "true";
    text += fmt::format(" {}{}{}", dashed(option->names.front()), plain_flag ? "" : "=",
                        plain_flag ? "" : printable(value));
  }
  print(fmt::format("{}\n{}", text, report::plan_listing(outcome)));
  for (const std::string& warning : outcome.ledger.warnings) log_warning(warning);
  return Exit::done;
}

}  // namespace

Job job_of(const Settings& settings) {
  return assemble(settings, read_input_list);
}

void check_job(const Settings& settings) {
  const Job job = assemble(settings, [](const std::string& list) {
    return std::vector<Input>{{.path = "list " + list}};
  });
  check(job);
  for (const std::string& path : settings.reports) check_report_path(path, job);
}

Exit run_job(const Settings& settings) {
  check_job(settings);
  const Job job = job_of(settings);
  if (job.inputs.empty()) fail("{}: the list names no input", settings.input_lists.front());
  if (job.dry_run) return print_plan(job, settings);

  if (job.is_shard()) {
    // Reports are the final step's.
    const Outcome outcome = run_with_progress(job);
    log_progress(fmt::format("Read {} for this shard.",
                             count_of(outcome.ledger.count(InputRecord::Status::ok), "input")));
    return conclude(outcome, settings);
  }

  // Opened first, so that a report that cannot be written stops the job before it changes anything.
  std::deque<io::OutputFile> reports;
  for (const std::string& path : settings.reports) {
    if (job.batch) io::create_parent_folders(path);
    reports.emplace_back(path);
  }
  const Outcome outcome = run_with_progress(job);
  if (outcome.outputs || outcome.ledger.status != Ledger::Status::failed)
    log_progress(report::retention_summary(outcome));
  if (!job.explain.empty() && outcome.ledger.functions.before > 0)
    log_requested(report::explanations(outcome.ledger));
  const Exit exit = conclude(outcome, settings);
  for (size_t i = 0; i < reports.size(); ++i) {
    reports[i].write(report::form_of(settings.reports[i])(outcome));
    reports[i].commit();
  }
  return exit;
}

Exit merge_command(Settings& settings) {
  settings.job.ends_process = true;
  return run_job(settings);
}

Exit batch_command(Settings& settings) {
  settings.batch();
  return run_job(settings);
}

}  // namespace profmill::cli
