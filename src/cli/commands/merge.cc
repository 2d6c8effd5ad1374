// `merge` and `batch`, and the job that their settings describe.

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/commands/commands.h"
#include "cli/commands/report_files.h"
#include "cli/values.h"
#include "io/file.h"
#include "job/destination.h"
#include "job/state/store.h"

namespace profmill::cli {
namespace {

std::string default_parts_folder(const Settings& settings) {
  const Job& job = settings.job;
  if (job.batch && !writes_archive(*job.batch)) return state_folder_of(*job.batch);
  std::filesystem::path beside =
      job.batch ? job.batch->folder
                : job.output.value_or(settings.reports.empty() ? "-" : settings.reports.front());
  return beside == io::standard_stream
             ? ""
             : beside.replace_filename(".profmill-parts-" + beside.filename().native());
}

/// Positions change with every option that is added, and would make stored results stale.
void renumber_recency(Job& job) {
  std::set<uint64_t> positions;
  for (const Input& input : job.inputs) positions.insert(input.recency);
  const std::vector<uint64_t> sorted(positions.begin(), positions.end());
  for (Input& input : job.inputs) {
    const auto rank =
        static_cast<uint64_t>(std::ranges::lower_bound(sorted, input.recency) - sorted.begin());
    input.recency = job.merging.match_renamed ? rank : 0;
  }
}

}  // namespace

bool redacts(const Job& job) {
  const Passes& passes = job.passes;
  return passes.drop_everywhere || !passes.redact_patterns.empty() || !passes.redact_lists.empty();
}

/// The inputs come in llvm-profdata's order, and then the labelled ones.
JobRequest request_of(const Settings& settings) {
  JobRequest request{.job = settings.job, .lists = settings.input_lists};
  Job& job = request.job;
  const auto append = [&](const std::vector<Input>& inputs) {
    for (const Input& input : inputs)
      job.inputs.emplace_back(input).path = settings.resolve(input.path);
  };
  for (size_t i = 0; i < settings.operands.size(); ++i)
    append({{.path = parse_path(settings.operands[i]), .recency = settings.operand_positions[i]}});
  append(settings.weighted_inputs);
  for (size_t i = 0; i < settings.input_lists.size(); ++i) {
    try {
      std::vector<Input> listed = read_input_list(settings.input_lists[i]);
      for (Input& input : listed) input.recency = settings.list_positions[i];
      append(listed);
    } catch (...) {
      if (request.failure.empty()) request.failure = current_failure();
    }
  }
  append(settings.source_inputs);
  renumber_recency(job);
  if (job.inputs.empty() && !request.lists.empty() && request.failure.empty())
    request.failure = request.lists.front() + ": the list names no input";
  std::ranges::copy(settings.argument_files, std::back_inserter(request.lists));

  for (const std::string& path : settings.reports) {
    form_of(path);
    if (std::ranges::count(request.reports, path) == 0) request.reports.push_back(path);
  }
  if (!job.batch && !job.output && settings.reports.empty() && job.explain.empty())
    job.output = io::standard_stream;
  if (job.output == io::standard_stream && std::ranges::count(request.reports, *job.output) > 0)
    fail<UsageError>("the profile and the report cannot both go to standard output");
  request.command = redacts(job) ? settings.discreet_command : settings.command;
  if (job.sharding)
    job.sharding->parts_folder = settings.parts_folder.value_or(default_parts_folder(settings));
  return request;
}

Exit merge_command(Settings& settings) {
  JobRequest request = request_of(settings);
  request.ends_process = true;
  return run_jobs({std::move(request)}, {&settings, 1}, NewFolders::none);
}

Exit batch_command(Settings& settings) {
  settings.batch();
  return run_jobs({request_of(settings)}, {&settings, 1}, NewFolders::as_needed);
}

}  // namespace profmill::cli
