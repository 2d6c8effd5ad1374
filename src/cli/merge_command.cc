#include <deque>
#include <filesystem>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/values.h"
#include "io/output_file.h"
#include "profmill/run.h"
#include "report/json.h"
#include "report/terminal.h"

namespace profmill::cli {
namespace {

/// In llvm-profdata's order, and then the labelled ones.
std::vector<Input> gather_inputs(const Settings& settings) {
  std::vector<Input> inputs;
  const auto append = [&](const std::vector<Input>& more) {
    inputs.insert(inputs.end(), more.begin(), more.end());
  };
  for (const std::string& path : settings.operands) inputs.push_back({.path = parse_path(path)});
  append(settings.weighted_inputs);
  for (const std::string& list : settings.input_lists) append(read_input_list(list));
  append(settings.source_inputs);
  return inputs;
}

void check_report_path(const std::string& report, const Job& job) {
  if (!report.ends_with(".json")) fail<UsageError>("--report: {} must end in .json", report);
  const auto refuse_same = [&](const std::string& other) {
    std::error_code unreadable;
    const auto resolved =
        std::filesystem::weakly_canonical(std::filesystem::absolute(other), unreadable);
    if (!unreadable && resolved == std::filesystem::weakly_canonical(
                                       std::filesystem::absolute(report), unreadable)) {
      fail<UsageError>("--report: {} would overwrite the profile {}", report, other);
    }
  };
  if (job.output) refuse_same(*job.output);
  for (const Input& input : job.inputs) refuse_same(input.path);
}

}  // namespace

Exit merge_command(Settings settings) {
  Job& job = settings.job;
  job.inputs = gather_inputs(settings);
  if (!job.output && settings.reports.empty()) job.output = io::standard_stream;

  // Opened first, so that a report that cannot be written stops the job before it changes anything.
  std::deque<io::OutputFile> reports;
  for (const std::string& path : settings.reports) {
    check_report_path(path, job);
    reports.emplace_back(path);
  }
  const Outcome outcome = run(job);
  if (outcome.ledger.status != Ledger::Status::failed)
    log_progress(report::retention_summary(outcome.ledger));
  const Exit exit = conclude(outcome, settings);
  for (io::OutputFile& file : reports) {
    file.write(report::to_json(outcome.ledger));
    file.commit();
  }
  return exit;
}

}  // namespace profmill::cli
