#include "job/plan/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "job/destination.h"
#include "job/plan/runs.h"
#include "job/state/store.h"
#include "util/counts.h"
#include "util/dates.h"
#include "util/parallel.h"

namespace profmill {
namespace {

using Inputs = std::vector<PlannedInput>;

bool matches_any(const std::vector<std::string>& globs, const io::FoundFile& file) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const auto matches = [&](const std::string& path) {
      return fnmatch(glob.c_str(), path.c_str(), 0) == 0;
    };
    return matches(std::string(io::split_path(file.relative_path).second)) ||
           matches(file.relative_path) || matches(file.path);
  });
}

bool is_included(const Selection& selection, const io::FoundFile& file) {
  return selection.include.empty() || matches_any(selection.include, file);
}

/// A member is known first by its path within the archive, and any other file by its whole path.
std::optional<std::string> capture(const Pattern& pattern, const io::FoundFile& file) {
  std::optional<std::string> found = pattern.capture(file.member ? file.relative_path : file.path);
  if (!found) found = pattern.capture(file.member ? file.path : file.relative_path);
  return found == "" ? std::nullopt : found;
}

/// A join has its shards' results, and a batch that has run since the archive was written has its
/// own.
bool is_fetching_likely(const Job& job, const io::FoundFile& archive) {
  if (job.dry_run || (job.sharding && !job.is_shard())) return false;
  if (!job.batch || job.batch->force || archive.is_pipe) return true;
  // A file that is missing has the earliest time.
  std::error_code missing;
  return std::filesystem::last_write_time(state_path_of(*job.batch), missing) <=
         std::filesystem::last_write_time(archive.path, missing);
}

void expand_archives(Inputs& files, const io::InputReader& reader) {
  if (std::ranges::none_of(files, [](const PlannedInput& input) { return input.file.is_archive; }))
    return;
  const auto members_of = [&](PlannedInput& input) {
    return input.file.is_archive ? reader.members_of(input.file) : std::span<const io::Member>();
  };
  size_t count = files.size();
  for (PlannedInput& input : files) count += members_of(input).size();
  Inputs inputs;
  inputs.reserve(count);
  for (PlannedInput& input : files) {
    const std::span<const io::Member> members = members_of(input);
    for (const io::Member& member : members) {
      inputs.push_back({.file = reader.member_of(input.file, member),
                        .root = input.root,
                        .source = input.source});
    }
    if (members.empty()) inputs.push_back(std::move(input));
  }
  files = std::move(inputs);
}

/// The inputs that the options choose among: the files of folders and archives or, in a job that
/// has none, all files. What could not be listed may hold anything, so it is never passed over.
std::vector<PlannedInput*> candidates_of(Inputs& inputs, const Selection& selection) {
  const bool all_named = std::ranges::all_of(
      inputs, [](const PlannedInput& input) { return input.is_named && !input.file.is_archive; });
  std::vector<PlannedInput*> candidates;
  for (PlannedInput& input : inputs) {
    if (!input.is_chosen() || (!all_named && input.is_named)) continue;
    if (input.is_beside_runs && input.file.error.empty() && !input.file.is_archive &&
        !holds_runs(input.file)) {
      input.left_out = "it is no run";
    } else if (!input.file.contents && matches_any(selection.exclude, input.file)) {
      input.left_out = "it matches --exclude";
    } else if (!input.file.unlisted) {
      candidates.push_back(&input);
    }
  }
  return candidates;
}

void leave_out_imports(const std::vector<PlannedInput*>& candidates) {
  std::set<std::string_view> paths;
  for (PlannedInput* input : candidates) {
    const std::string_view path = input->file.path;
    if (!path.ends_with(imports_suffix)) continue;
    if (paths.empty()) {
      for (const PlannedInput* other : candidates) paths.insert(other->file.path);
    }
    if (paths.contains(path.substr(0, path.size() - imports_suffix.size())))
      input->left_out = "it lists the imports of a gcov file";
  }
}

void label_sources(Inputs& inputs, const Pattern& pattern, Warnings& warnings) {
  size_t unlabelled = 0;
  for (PlannedInput& input : inputs) {
    if (input.source != Input().source || !input.is_chosen()) continue;
    const std::optional<std::string> label = capture(pattern, input.file);
    if (!label) ++unlabelled;
    input.source = label.value_or(input.source);
  }
  if (unlabelled > 0) warnings.push_back({Warning::Kind::unlabelled_files, {unlabelled}});
}

void form_groups(Inputs& inputs, const Pattern& pattern, Warnings& warnings) {
  Warning strays{Warning::Kind::ungrouped_files};
  for (PlannedInput& input : inputs) {
    if (!input.is_chosen() || input.file.unlisted) continue;
    input.group = capture(pattern, input.file);
    if (input.group) continue;
    input.left_out = "--group-by gives it no group";
    if (strays.counts[0]++ == 0) strays.example = input.file.path;
  }
  if (strays.counts[0] > 0) warnings.push_back(std::move(strays));
}

/// A link such as `latest -> day-2.txt` must not make day 2 count twice. Where several paths lead
/// to one file, those without a link are read or, if all have one, the first.
void leave_out_repeats_by_link(Inputs& inputs) {
  if (std::ranges::none_of(inputs, [](const PlannedInput& in) { return in.file.is_behind_link; }))
    return;
  using Key = std::tuple<std::optional<std::string>, std::string, std::string, std::string>;
  std::map<Key, const PlannedInput*> read;
  for (const bool behind_link : {false, true}) {
    for (PlannedInput& input : inputs) {
      const io::FoundFile& file = input.file;
      if (!input.is_chosen() || !file.error.empty() || file.is_behind_link != behind_link) continue;
      std::string member;
      if (file.member)
        member = file.member->target.empty() ? file.member->path : file.member->target;
      const PlannedInput* const first =
          read.try_emplace({input.group, input.source, file.place.real_path, member}, &input)
              .first->second;
      // An equal path means that the user named its folder twice.
      if (behind_link && first->file.path != file.path)
        input.left_out = fmt::format("a link makes it the same file as {}", first->file.path);
    }
  }
}

/// Ages count from the newest input of each group. What could not be listed has no age.
void find_ages(Inputs& inputs, std::optional<uint64_t> max_age) {
  std::vector<std::pair<PlannedInput*, Day>> dated;
  std::map<std::optional<std::string>, Day> newest;
  for (PlannedInput& input : inputs) {
    if (!input.is_chosen() || input.file.unlisted) continue;
    if (const std::optional<DateInPath> date = date_in(input.file.path)) {
      dated.emplace_back(&input, date->day);
      newest[input.group] = std::max(newest[input.group], date->day);
    } else if (input.file.error.empty()) {
      input.file.error =
          "it has no date: --max-age and --half-life take the last YYYY-MM-DD or YYYYMMDD in its "
          "path";
    }
  }
  for (const auto& [input, day] : dated) {
    input->age = static_cast<uint64_t>((newest[input->group] - day).count());
    if (input->age > max_age.value_or(max_count)) input->left_out = "it is older than --max-age";
  }
}

void keep_latest(std::vector<PlannedInput*> candidates, size_t latest) {
  std::ranges::stable_sort(
      candidates, std::greater(),
      [](const PlannedInput* input) -> const std::string& { return input->file.path; });
  std::map<std::pair<std::optional<std::string>, std::string>, size_t> kept;
  for (PlannedInput* input : candidates) {
    if (input->is_chosen() && ++kept[{input->group, input->source}] > latest)
      input->left_out = "it is not among the --latest";
  }
}

}  // namespace

Selector::Selector(const Job& job) : job_(job) {
  if (job.batch && job.batch->group_by) group_by_.emplace(*job.batch->group_by);
  if (job.selection.source_by) source_by_.emplace(*job.selection.source_by);
}

bool passes_globs(const Selection& selection, const io::FoundFile& file) {
  return !matches_any(selection.exclude, file) && is_included(selection, file);
}

void Selector::look_into(Plan& plan, io::InputReader& reader, bool opens_pipes) const {
  gather_runs_in_folders(plan);
  Inputs& inputs = plan.inputs;
  // One program may be writing to several named pipes in turn, so they cannot all be opened ahead.
  const bool one_pipe = std::ranges::count_if(inputs, [](const PlannedInput& input) {
                          return input.file.is_pipe;
                        }) == 1;
  for_each_index(inputs.size(), 1, [&](size_t i) {
    io::FoundFile& file = inputs[i].file;
    if (!inputs[i].is_chosen() || inputs[i].is_promised || (file.is_pipe && !opens_pipes) ||
        (file.is_named_pipe() && !one_pipe) ||
        (!inputs[i].is_named && matches_any(job_.selection.exclude, file)))
      return;
    reader.look_into(file);
  });
}

void Selector::list_archives(const Inputs& inputs, io::InputReader& reader,
                             bool lists_again) const {
  std::vector<const io::FoundFile*> archives;
  for (const PlannedInput& input : inputs) {
    if (input.file.is_archive && (lists_again || !reader.knows_members(input.file)))
      archives.push_back(&input.file);
  }
  reader.list(
      archives,
      [this](const io::FoundFile& member) {
        return is_object_file(member.path) || would_choose(member);
      },
      [this](const io::FoundFile& archive) { return is_fetching_likely(job_, archive); });
}

void Selector::select(Plan& plan, const io::InputReader& reader) const {
  const Selection& selection = job_.selection;
  Inputs& inputs = plan.inputs;
  expand_archives(inputs, reader);
  gather_runs_in_archives(plan);
  const std::vector<PlannedInput*> candidates = candidates_of(inputs, selection);
  for (PlannedInput* input : candidates) {
    // The globs choose among the object files of runs.
    if (!holds_runs(input->file) && !is_included(selection, input->file))
      input->left_out = "it matches no --include";
  }
  leave_out_imports(candidates);
  if (source_by_) label_sources(inputs, *source_by_, plan.warnings);
  if (group_by_) form_groups(inputs, *group_by_, plan.warnings);
  const bool is_one_group = !group_by_ && is_by_binary(job_);
  for (PlannedInput& input : inputs) {
    if (is_one_group && input.is_chosen() && !input.file.unlisted) input.group = ".";
  }
  // Without groups, a link has an output of its own; in place, that would be its target's too.
  if (!job_.batch || group_by_ || is_one_group || job_.batch->in_place)
    leave_out_repeats_by_link(inputs);
  if (selection.latest) keep_latest(candidates, *selection.latest);
  if (selection.max_age || job_.merging.half_life) find_ages(inputs, selection.max_age);
}

std::string Selector::source_of(const io::FoundFile& file, const std::string& given) const {
  return source_by_ && given == Input().source ? capture(*source_by_, file).value_or(given) : given;
}

bool Selector::would_choose(const io::FoundFile& file) const {
  return !io::is_bookkeeping(file.relative_path) && passes_globs(job_.selection, file) &&
         (!group_by_ || capture(*group_by_, file));
}

}  // namespace profmill
