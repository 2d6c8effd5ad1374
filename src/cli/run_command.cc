#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job_file.h"
#include "io/output_file.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::cli {
namespace {

namespace fs = std::filesystem;

/// The chosen jobs, with the command line's options on top. All are checked before any runs.
std::vector<NamedJob> prepare_jobs(const Settings& command_line) {
  if (command_line.operands.size() != 1) fail<UsageError>("run takes one job file");
  std::vector<NamedJob> jobs = read_job_file(command_line.operands.front());
  const std::vector<std::string>& names = command_line.job_names;
  for (const std::string& name : names) {
    if (std::ranges::count(jobs, name, &NamedJob::name) == 0)
      fail<UsageError>("--job: the file has no job {}", quote(name));
  }
  std::erase_if(jobs, [&](const NamedJob& job) {
    return !names.empty() && std::ranges::count(names, job.name) == 0;
  });
  for (NamedJob& job : jobs) {
    for (const auto& [option, value] : command_line.given) {
      if (find_option(job.command, option->names.front()) != nullptr)
        option->set(job.settings, value);
    }
    try {
      check_job(job.settings);
    } catch (const UsageError& error) {
      fail<UsageError>("{}: job {}: {}", job.place, job.name, error.what());
    }
  }
  return jobs;
}

bool overlap(const fs::path& a, const fs::path& b) {
  const fs::path left = (fs::absolute(a) / "").lexically_normal();
  const fs::path right = (fs::absolute(b) / "").lexically_normal();
  return left.native().starts_with(right.native()) || right.native().starts_with(left.native());
}

/// Whether `reader` would take its input from where `writer` puts its output.
bool reads_from(const Settings& reader, const Settings& writer) {
  const std::string output =
      writer.job.batch ? writer.job.batch->folder : writer.job.output.value_or("-");
  return output != "-" && std::ranges::any_of(job_of(reader).inputs, [&](const Input& input) {
           return overlap(input.path, output);
         });
}

Exit run_one(const NamedJob& job, const std::vector<const NamedJob*>& failed) {
  const Settings& settings = job.settings;
  for (const NamedJob* earlier : failed) {
    if (!reads_from(settings, earlier->settings)) continue;
    log_error(fmt::format("job {} is not run, because it reads what job {} did not write", job.name,
                          earlier->name));
    return Exit::refused;
  }
  if (!settings.job.dry_run) {
    io::create_parent_folders(settings.job.output.value_or(""));
    for (const std::string& report : settings.reports) io::create_parent_folders(report);
  }
  return run_job(settings);
}

}  // namespace

Exit run_command(Settings& settings) {
  const std::vector<NamedJob> jobs = prepare_jobs(settings);
  std::vector<const NamedJob*> failed;
  Exit worst = Exit::done;
  for (const NamedJob& job : jobs) {
    set_console({.quiet = job.settings.quiet, .json = job.settings.json_log});
    if (jobs.size() > 1) log_progress(fmt::format("Job {}:", job.name));
    const Exit exit = guarded([&] { return run_one(job, failed); });
    if (exit == Exit::done) continue;
    failed.push_back(&job);
    if (worst == Exit::done || exit < worst) worst = exit;
  }
  return worst;
}

}  // namespace profmill::cli
