#include "runtime/plan.h"

#include <algorithm>
#include <filesystem>

#include "io/file.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// A job that writes into a folder that it reads counts everything again on its next run.
void warn_if_rereading(PlannedOutput& output) {
  std::error_code missing;
  if (!output.path || !std::filesystem::is_regular_file(*output.path, missing)) return;
  for (const auto& [file, given] : output.inputs) {
    if (file.path != given->path && std::filesystem::equivalent(file.path, *output.path, missing)) {
      output.warnings.push_back(
          fmt::format("the old {} lies in the input folder {}, so it is merged in too",
                      *output.path, given->path));
    }
  }
}

}  // namespace

PlannedOutput plan(const Job& job) {
  PlannedOutput output{.path = job.output};
  for (const Input& input : job.inputs) {
    std::vector<io::FoundFile> files = io::find_files(input.path);
    if (files.empty()) files.push_back({.path = input.path, .error = "the folder holds no file"});
    for (io::FoundFile& file : files) output.inputs.push_back({std::move(file), &input});
  }
  warn_if_rereading(output);
  return output;
}

}  // namespace profmill
