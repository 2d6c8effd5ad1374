#include "profmill/run.h"

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/job_file.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

/// The command line's options go on top of the file's. Its paths start from the current folder.
void apply_command_line(const Settings& command_line, NamedJob& job) {
  const std::filesystem::path base = std::exchange(job.settings.base, {});
  for (const auto& [option, value] : command_line.given) {
    if (find_option(job.command, option->names.front()) != nullptr)
      option->set(job.settings, value);
  }
  job.settings.base = base;
}

JobRequest request_in_file(const NamedJob& job, bool is_selected) try {
  Settings settings = job.settings;
  // A list may be a pipe, which a job that does not run must leave unread.
  if (!is_selected) {
    // Its inputs are only planned, so it does not matter which positions those that stay get.
    std::erase_if(settings.input_lists, [](const std::string& list) {
      return io::PlaceFinder().find(list).type != io::Place::Type::file;
    });
  }
  JobRequest request = request_of(settings);
  request.is_selected = is_selected;
  if (request.failure.empty()) check(request.job);
  return request;
} catch (const UsageError& error) {
  if (!is_selected) return {.is_selected = false, .failure = error.what()};
  fail<UsageError>("{}: job {}: {}", job.place, job.name, error.what());
}

}  // namespace

Exit run_command(Settings& settings) {
  if (settings.operands.size() != 1) fail<UsageError>("run takes one job file");
  const std::string& path = settings.operands.front();
  std::vector<NamedJob> jobs = read_job_file(path, settings.variables);
  const std::vector<std::string>& names = settings.job_names;
  for (const std::string& name : names) {
    if (std::ranges::count(jobs, name, &NamedJob::name) == 0)
      fail<UsageError>("--job: the file has no job {}", quote(name));
  }

  // A value that one job redacts by must not show in another's report.
  const bool is_discreet =
      std::ranges::any_of(jobs, [](const NamedJob& job) { return redacts(job.settings.job); });
  std::vector<JobRequest> requests;
  std::vector<Settings> of_jobs;
  for (NamedJob& job : jobs) {
    apply_command_line(settings, job);
    JobRequest& request = requests.emplace_back(
        request_in_file(job, names.empty() || std::ranges::count(names, job.name) > 0));
    request.lists.push_back(path);
    std::ranges::copy(settings.argument_files, std::back_inserter(request.lists));
    request.command = is_discreet ? settings.discreet_command : settings.command;
    of_jobs.push_back(std::move(job.settings));
    if (jobs.size() == 1) break;
    request.name = job.name;
    // Several jobs may have one folder for their parts.
    if (std::optional<Sharding>& sharding = request.job.sharding)
      sharding->parts_folder += fmt::format("/job-{}", requests.size());
  }
  return run_jobs(std::move(requests), of_jobs, NewFolders::as_needed);
}

}  // namespace profmill::cli
