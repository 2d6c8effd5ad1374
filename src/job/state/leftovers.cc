#include "job/state/leftovers.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "gcda/format.h"
#include "job/destination.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// One earlier result for each file that is still there and that this run has not written.
std::map<std::string, const StoredResult*> find_leftovers(const BatchState& state,
                                                          std::span<const StoredResult> current,
                                                          const std::string& folder) {
  std::set<std::string_view> in_place;
  for (const StoredResult& result : current) {
    if (!result.file.empty()) in_place.insert(result.file);
  }
  std::map<std::string, const StoredResult*> leftovers;
  for (const auto& [name, of_name] : state.earlier()) {
    for (const StoredResult& result : of_name) {
      if (in_place.contains(result.file) || !io::exists(io::join_path(folder, result.file)))
        continue;
      const StoredResult*& known = leftovers[result.file];
      if (known == nullptr || !known->is_as_written(folder)) known = &result;
    }
  }
  return leftovers;
}

/// The real paths that the job still needs: what it reads, what it has written, and the old outputs
/// that stay because their new ones failed or were refused.
std::set<std::string> paths_in_use(const Plan& plan, const Results& results,
                                   std::span<const StoredResult> current) {
  std::set<std::string> paths = plan.spoken_for;
  for (const PlannedInput& input : plan.inputs) {
    if (input.is_chosen()) paths.insert(input.file.place.real_path);
  }
  for (size_t i = 0; const OutputTask& task : results.tasks) {
    const bool is_written = !current[i++].file.empty();
    for (const PlannedPath& file : task.output->files) {
      if (!is_written || file.path == task.ledger.output) paths.insert(file.place.real_path);
    }
  }
  return paths;
}

/// When inputs could not be listed, their outputs look stale although they may not be.
std::string reason_not_to_prune(const Plan& plan) {
  const auto unlisted = std::ranges::find_if(plan.inputs, [](const PlannedInput& input) {
    return input.is_chosen() && input.file.unlisted;
  });
  if (unlisted != plan.inputs.end())
    return "the files of " + unlisted->file.path + " are not known";
  return plan.outputs.empty() ? "no input is chosen" : "";
}

/// Also removes the folders that this leaves empty.
void remove_file(const std::string& file, const std::string& folder) {
  const std::string path = io::join_path(folder, file);
  if (unlink(path.c_str()) != 0)
    fail("{}: cannot remove it: {}", path, io::system_error_text(path));
  for (std::string_view above = io::split_path(file).first;
       !above.empty() && rmdir(io::join_path(folder, above).c_str()) == 0;)
    above = io::split_path(above).first;
}

void remove_output(const StoredResult& result, const std::string& folder) {
  const std::string path = io::join_path(folder, result.file);
  const std::vector<io::FoundFile> object_files = io::files_with_suffix(path, gcda::suffix);
  for (const io::FoundFile& file : object_files)
    remove_file(io::join_path(result.file, file.relative_path), folder);
  if (!result.imports.empty()) unlink(imports_path(path).c_str());
  if (object_files.empty()) remove_file(result.file, folder);
}

}  // namespace

std::vector<StoredResult> clear_leftovers(const Plan& plan, const Batch& batch,
                                          const BatchState& state,
                                          std::span<const StoredResult> current, Results& results) {
  const auto leftovers = find_leftovers(state, current, batch.folder);
  if (leftovers.empty()) return {};
  const std::set<std::string> in_use = paths_in_use(plan, results, current);
  std::map<std::string_view, bool> is_written_by_origin;
  for (const StoredResult& result : current)
    is_written_by_origin[result.origin] = !result.file.empty();
  const std::string objection = reason_not_to_prune(plan);

  std::vector<StoredResult> staying;
  io::PlaceFinder places;
  for (const auto& [file, result] : leftovers) {
    const std::string path = io::join_path(batch.folder, file);
    const auto successor = is_written_by_origin.find(result->origin);
    const bool is_stale = successor == is_written_by_origin.end();
    // A file that was processed in place is all that is left of an input.
    const bool is_needed = result->replaced_input() ||
                           in_use.contains(places.find(path).real_path) ||
                           (!is_stale && !successor->second);
    if (!is_needed &&
        (!is_stale || (batch.prune && objection.empty() && result->is_as_written(batch.folder)))) {
      if (!plan.job().dry_run) remove_output(*result, batch.folder);
      results.removed.push_back(path);
      continue;
    }
    if (!is_needed) results.stale.push_back(path);
    staying.push_back(*result);
  }

  if (results.stale.empty()) return staying;
  std::string advice = "--prune removes such files";
  if (batch.prune) {
    advice = "--prune leaves them, because " +
             (objection.empty() ? "they have been changed since" : objection);
  }
  results.warnings.push_back(
      {Warning::Kind::stale_outputs, {results.stale.size()}, advice, results.stale.front()});
  return staying;
}

}  // namespace profmill
