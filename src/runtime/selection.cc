#include "runtime/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <fmt/format.h>

#include "util/parallel.h"
#include "util/pattern.h"
#include "util/strings.h"

namespace profmill {
namespace {

using Inputs = std::vector<PlannedInput>;

bool matches_any(const std::vector<std::string>& globs, const io::InputFile& file) {
  const std::string name = std::filesystem::path(file.relative_path()).filename();
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const auto matches = [&](const std::string& path) {
      return fnmatch(glob.c_str(), path.c_str(), 0) == 0;
    };
    return matches(name) || matches(file.relative_path()) || matches(file.path());
  });
}

/// A member is known first by its path within the archive, and any other file by its whole path.
std::optional<std::string> capture(const Pattern& pattern, const io::InputFile& file) {
  std::optional<std::string> found =
      pattern.capture(file.is_member() ? file.relative_path() : file.path());
  if (!found) found = pattern.capture(file.is_member() ? file.path() : file.relative_path());
  return found == "" ? std::nullopt : found;
}

bool is_named_itself(const PlannedInput& input) {
  return input.file.path() == input.given->path;
}

Inputs walk_folders(const Job& job) {
  Inputs inputs;
  for (const Input& input : job.inputs) {
    std::vector<io::FoundFile> files =
        io::find_files(input.path, job.batch ? job.batch->folder : "");
    if (files.empty())
      files.push_back({.path = input.path, .error = "the folder holds no file", .unlisted = true});
    for (io::FoundFile& file : files)
      inputs.push_back({io::InputFile(std::move(file)), &input, input.source});
  }
  return inputs;
}

Inputs expand_archives(Inputs files, const Job& job) {
  // One program may be writing to several named pipes in turn, so they cannot all be opened ahead.
  const bool one_pipe = std::ranges::count_if(files, [](const PlannedInput& input) {
                          return input.file.found().is_pipe;
                        }) == 1;
  std::vector<std::optional<std::vector<io::InputFile>>> members(files.size());
  for_each_index(files.size(), 1, [&](size_t i) {
    io::InputFile& file = files[i].file;
    const bool excluded = !is_named_itself(files[i]) && matches_any(job.selection.exclude, file);
    if (!excluded && (one_pipe || !file.found().is_named_pipe()))
      members[i] = file.expand(job.reading.max_input_size);
  });
  Inputs inputs;
  for (size_t i = 0; i < files.size(); ++i) {
    auto& found = members[i];
    if (!found) {
      inputs.push_back(std::move(files[i]));
      continue;
    }
    for (io::InputFile& member : *found)
      inputs.push_back({std::move(member), files[i].given, files[i].source});
  }
  return inputs;
}

/// The inputs that the options choose among: the files of folders and archives or, in a job that
/// has none, all files. What could not be listed may hold anything, so it is never passed over.
std::vector<PlannedInput*> candidates_of(Inputs& inputs, const Selection& selection) {
  const bool all_named = std::ranges::all_of(inputs, is_named_itself);
  std::vector<PlannedInput*> candidates;
  for (PlannedInput& input : inputs) {
    if (!all_named && is_named_itself(input)) continue;
    if (matches_any(selection.exclude, input.file)) {
      input.left_out = "it matches --exclude";
    } else if (!input.file.found().unlisted) {
      candidates.push_back(&input);
    }
  }
  return candidates;
}

void leave_out_imports(const std::vector<PlannedInput*>& candidates) {
  constexpr std::string_view suffix = ".imports";
  std::set<std::string_view> paths;
  for (const PlannedInput* input : candidates) paths.insert(input->file.path());
  for (PlannedInput* input : candidates) {
    const std::string_view path = input->file.path();
    if (path.ends_with(suffix) && paths.contains(path.substr(0, path.size() - suffix.size()))) {
      input->left_out = "it lists the imports of a gcov file";
    }
  }
}

void label_sources(Inputs& inputs, const Pattern& pattern, std::vector<std::string>& warnings) {
  size_t unlabelled = 0;
  for (PlannedInput& input : inputs) {
    if (input.source != Input().source || !input.left_out.empty()) continue;
    const std::optional<std::string> label = capture(pattern, input.file);
    if (!label) ++unlabelled;
    input.source = label.value_or(input.source);
  }
  if (unlabelled > 0) {
    warnings.push_back(
        fmt::format("--source-by gives no label to {}; those form the source 'inputs'",
                    count_of(unlabelled, "file")));
  }
}

void form_groups(Inputs& inputs, const Pattern& pattern, std::vector<std::string>& warnings) {
  std::vector<const PlannedInput*> strays;
  for (PlannedInput& input : inputs) {
    if (!input.left_out.empty() || input.file.found().unlisted) continue;
    input.group = capture(pattern, input.file);
    if (input.group) continue;
    input.left_out = "--group-by gives it no group";
    strays.push_back(&input);
  }
  if (!strays.empty()) {
    warnings.push_back(fmt::format("left out {} that --group-by gives no group, such as {}",
                                   count_of(strays.size(), "file"), strays.front()->file.path()));
  }
}

void keep_latest(std::vector<PlannedInput*> candidates, size_t latest) {
  std::ranges::stable_sort(
      candidates, std::greater(),
      [](const PlannedInput* input) -> const std::string& { return input->file.path(); });
  std::map<std::pair<std::optional<std::string>, std::string>, size_t> kept;
  for (PlannedInput* input : candidates) {
    if (input->left_out.empty() && ++kept[{input->group, input->source}] > latest)
      input->left_out = "it is not among the --latest";
  }
}

}  // namespace

InputRecord PlannedInput::record() const {
  return {.path = file.path(), .source = source, .weight = given->weight, .error = left_out};
}

std::vector<PlannedInput> select_inputs(const Job& job, std::vector<std::string>& warnings) {
  const Selection& selection = job.selection;
  Inputs inputs = expand_archives(walk_folders(job), job);
  const std::vector<PlannedInput*> candidates = candidates_of(inputs, selection);
  for (PlannedInput* input : candidates) {
    if (!selection.include.empty() && !matches_any(selection.include, input->file))
      input->left_out = "it matches no --include";
  }
  leave_out_imports(candidates);
  if (selection.source_by) label_sources(inputs, Pattern(*selection.source_by), warnings);
  if (job.batch && job.batch->group_by)
    form_groups(inputs, Pattern(*job.batch->group_by), warnings);
  if (selection.latest) keep_latest(candidates, *selection.latest);
  return inputs;
}

}  // namespace profmill
