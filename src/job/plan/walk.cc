#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "job/plan/planning.h"
#include "job/plan/runs.h"
#include "job/plan/selection.h"

namespace profmill {
namespace {

bool is_among(const io::Place& place, const std::vector<PlannedPath>& paths) {
  return std::ranges::any_of(paths,
                             [&](const PlannedPath& path) { return path.place.is_same_as(place); });
}

void leave_out_as_result(PlannedInput& input, std::string reason) {
  input.left_out = std::move(reason);
  input.is_result = true;
}

class InputWalk {
 public:
  InputWalk(std::span<Plan> plans, size_t job, EarlierOutputs& earlier_outputs)
      : plans_(plans),
        job_(job),
        plan_(plans[job]),
        selector_(plan_.job()),
        earlier_outputs_(earlier_outputs) {}

  void run(std::span<const PlannedPath> promised, io::PlaceFinder& places) {
    for (size_t root = 0; root < plan_.named.roots.size(); ++root) walk(root, places);
    add_promised(promised);
    add_hidden_folders();
    leave_out_own(plan_.inputs);
    if (plans_.size() > 1) sort_out_other_jobs();
    add_empty_folders();
    const auto order = [](const PlannedInput& input) {
      return std::tie(input.root, input.file.path);
    };
    if (!std::ranges::is_sorted(plan_.inputs, {}, order))
      std::ranges::sort(plan_.inputs, {}, order);
  }

 private:
  PlannedInput input_of(io::FoundFile file, size_t root) const {
    const Input& given = plan_.job().inputs[root];
    const bool is_named = file.path == given.path;
    return {.file = std::move(file), .root = root, .is_named = is_named, .source = given.source};
  }

  void walk(size_t root, io::PlaceFinder& places) {
    const PlannedPath& start = plan_.named.roots[root];
    std::function<void(io::Listing)> take_subfolder;
    if (plan_.job().selection.each_subfolder)
      take_subfolder = [&](io::Listing listing) { add_subfolder(std::move(listing), root); };
    io::Listing listing = io::find_files(start.path, start.place, places, take_subfolder);
    // An earlier job, or this one, may yet create it as a folder.
    if (start.place.type == io::Place::Type::missing)
      listing.folders.push_back({.path = start.path, .place = start.place});
    add(std::move(listing), root);
  }

  /// A program that was killed may have left nothing, and that must not go unnoticed.
  void add_subfolder(io::Listing listing, size_t root) {
    if (listing.files.empty() && !plan_.named.outputs_overlap(listing.folders.front().place))
      listing.files.emplace_back(listing.folders.front()).error = "the folder holds no .gcda file";
    add(std::move(listing), root);
  }

  void add(io::Listing listing, size_t root) {
    const size_t first = plan_.inputs.size();
    std::vector<std::string> ways_into_out_dir;
    const auto is_in_out_dir = [&](const std::string& path) {
      return std::ranges::any_of(ways_into_out_dir,
                                 [&](const std::string& way) { return path.starts_with(way); });
    };
    for (io::FoundFile& folder : listing.folders) {
      if (plan_.named.out_dir && !folder.relative_path.empty() &&
          folder.place.is_same_as(plan_.named.out_dir->place)) {
        ways_into_out_dir.push_back(folder.path + "/");
      } else if (!is_in_out_dir(folder.path)) {
        const std::string real_path = folder.place.real_path;
        PlannedInput input = input_of(std::move(folder), root);
        input.is_named = false;
        plan_.input_folders.try_emplace(real_path, std::move(input));
      }
    }
    for (io::FoundFile& file : listing.files) {
      PlannedInput& input = plan_.inputs.emplace_back(input_of(std::move(file), root));
      if (is_in_out_dir(input.file.path))
        leave_out_as_result(input, "it lies in the output folder");
    }
    // Runs are put together at once, so that memory does not hold the files of all. With several
    // jobs that must wait, until it is known which files are another job's.
    const std::span added = std::span(plan_.inputs).subspan(first);
    if (plans_.size() > 1 || std::ranges::none_of(added, [](const PlannedInput& input) {
          return is_object_file(input.file.path);
        }))
      return;
    leave_out_own(added);
    gather_runs_in_folders(plan_, first);
  }

  void leave_out_own(std::span<PlannedInput> inputs) {
    for (PlannedInput& input : inputs) {
      if (!input.is_named && input.is_chosen()) leave_out_if_own(input);
    }
  }

  void add_promised(std::span<const PlannedPath> promised) {
    if (promised.empty()) return;
    std::set<std::string_view> real_paths;
    for (const PlannedPath& file : promised) real_paths.insert(file.place.real_path);
    for (PlannedInput& input : plan_.inputs) {
      if (!real_paths.contains(input.file.place.real_path)) continue;
      input.is_promised = true;
      input.file.error.clear();
      input.file.unlisted = false;
    }
    std::set<size_t> future_folders;
    for (const PlannedPath& file : promised) {
      std::optional<PlannedInput> found = plan_.would_find(file.place);
      if (!found || found->is_result || io::is_bookkeeping(found->file.relative_path)) continue;
      future_folders.insert(found->root);
      plan_.inputs.emplace_back(*std::move(found)).is_promised = true;
    }
    std::erase_if(plan_.inputs, [&](const PlannedInput& input) {
      return input.is_named && future_folders.contains(input.root);
    });
  }

  /// A walk does not enter profmill's hidden folders. The job's own are listed all the same.
  void add_hidden_folders() {
    for (const auto* folder : {&plan_.named.state_folder, &plan_.named.parts_folder}) {
      if (!*folder || (*folder)->place.type != io::Place::Type::folder) continue;
      std::optional<PlannedInput> found = plan_.would_find((*folder)->place);
      if (!found || !io::is_bookkeeping(found->file.relative_path)) continue;
      leave_out_as_result(plan_.inputs.emplace_back(*std::move(found)), stored_results_reason);
      // A batch keeps its parts with its state by default.
      if (plan_.named.parts_folder && plan_.named.parts_folder->place.overlaps((*folder)->place))
        return;
    }
  }

  /// Whether the input is a merge's output, or lies in the folder that is one and that the walk
  /// has merely come across.
  bool is_output(const PlannedInput& input, const NamedPaths& named) const {
    const io::Place& place = input.file.place;
    if (is_among(place, named.output)) return true;
    return !named.output.empty() && place.is_inside(named.output.front().place) &&
           named.output.front().place.is_inside(plan_.named.roots[input.root].place);
  }

  void leave_out_if_own(PlannedInput& input) {
    const io::Place& place = input.file.place;
    for (const Plan& any : plans_) {
      if (is_among(place, any.named.reports))
        return leave_out_as_result(input, "it is a report of the job");
      if (any.named.is_stored_result(place))
        return leave_out_as_result(input, stored_results_reason);
      if (is_among(place, any.named.lists)) input.left_out = "the job reads it for its settings";
    }
    const std::optional<PlannedPath>& out_dir = plan_.named.out_dir;
    // A batch's output that would be chosen stays an input, and the check for clashes refuses it.
    if (is_output(input, plan_.named) ||
        (out_dir && place.is_inside(out_dir->place) && !selector_.would_choose(input.file) &&
         earlier_outputs_.contains(plan_, place)))
      leave_out_as_result(input, "it is an output of the job");
  }

  /// By real path, the earlier job that will write there.
  std::unordered_map<std::string_view, size_t> outputs_of_earlier_jobs() const {
    std::unordered_map<std::string_view, size_t> planned;
    for (size_t other = 0; other < job_; ++other) {
      for (const PlannedOutput& output : plans_[other].outputs) {
        for (const PlannedPath& file : output.files) {
          if (!output.replaces_input && !file.is_stream()) planned[file.place.real_path] = other;
        }
      }
    }
    return planned;
  }

  /// For each other job, the inputs that are its outputs.
  std::vector<std::vector<PlannedInput*>> outputs_of_other_jobs() {
    const std::unordered_map<std::string_view, size_t> planned = outputs_of_earlier_jobs();
    const auto writer_of = [&](const PlannedInput& input) -> std::optional<size_t> {
      const io::Place& place = input.file.place;
      if (const auto known = planned.find(place.real_path); known != planned.end())
        return known->second;
      for (size_t other = 0; other < plans_.size(); ++other) {
        const NamedPaths& named = plans_[other].named;
        if (other != job_ &&
            (is_output(input, named) || (named.out_dir && place.is_inside(named.out_dir->place) &&
                                         earlier_outputs_.contains(plans_[other], place))))
          return other;
      }
      return std::nullopt;
    };
    std::vector<std::vector<PlannedInput*>> outputs(plans_.size());
    for (PlannedInput& input : plan_.inputs) {
      if (!input.is_chosen()) continue;
      if (const std::optional<size_t> writer = writer_of(input)) outputs[*writer].push_back(&input);
    }
    return outputs;
  }

  void sort_out_other_jobs() {
    const std::vector<std::vector<PlannedInput*>> outputs = outputs_of_other_jobs();
    std::set<const PlannedInput*> made_by_jobs;
    for (const auto& of_one : outputs) made_by_jobs.insert(of_one.begin(), of_one.end());

    for (size_t other = 0; other < plans_.size(); ++other) {
      const bool repeats =
          !outputs[other].empty() && (other > job_ || shares_inputs(plans_[other], made_by_jobs));
      bool reads_output = false;
      for (PlannedInput* input : outputs[other]) {
        reads_output |= !repeats || input->is_named;
        if (!repeats || input->is_named) continue;
        leave_out_as_result(*input,
                            fmt::format("it is an output of job {}{}", plans_[other].request.name,
                                        other > job_ ? "" : ", whose inputs this job reads"));
      }
      const bool may_read_output =
          !repeats && std::ranges::any_of(plan_.named.roots, [&](const PlannedPath& root) {
            return plans_[other].named.outputs_overlap(root.place);
          });
      if (other < job_ && (reads_output || may_read_output)) plan_.waits_for.insert(other);
    }
  }

  /// Whether this job reads a file that the earlier one read too, or a result of such files.
  bool shares_inputs(const Plan& earlier, const std::set<const PlannedInput*>& made_by_jobs) const {
    std::unordered_map<std::string_view, bool> is_archive_by_path;
    for (const PlannedInput& input : earlier.inputs) {
      if (input.is_chosen() && !input.file.is_pipe)
        is_archive_by_path[input.file.place.real_path] = input.file.is_archive_or_member();
      for (const io::FoundFile& file : input.file.files())
        is_archive_by_path[file.place.real_path] = file.is_archive_or_member();
    }
    return std::ranges::any_of(plan_.inputs, [&](const PlannedInput& input) {
      const auto theirs = is_archive_by_path.find(input.file.place.real_path);
      if (theirs == is_archive_by_path.end()) return false;
      if (made_by_jobs.contains(&input)) return input.is_result;
      return input.is_chosen() &&
             (input.is_named || theirs->second || selector_.would_choose(input.file));
    });
  }

  /// Results do not count, so that an empty folder is as bad on the second run as on the first.
  void add_empty_folders() {
    std::vector<bool> has_files(plan_.named.roots.size());
    for (const PlannedInput& input : plan_.inputs) {
      if (!input.is_result) has_files[input.root] = true;
    }
    for (size_t root = 0; root < has_files.size(); ++root) {
      if (has_files[root]) continue;
      io::FoundFile folder;
      folder.path = plan_.named.roots[root].path;
      folder.error = "the folder holds no file to read";
      folder.unlisted = true;
      plan_.inputs.push_back(input_of(std::move(folder), root));
    }
  }

  static constexpr const char* stored_results_reason = "it holds the job's state or parts";

  std::span<Plan> plans_;
  size_t job_;
  Plan& plan_;
  Selector selector_;
  EarlierOutputs& earlier_outputs_;
};

}  // namespace

void walk_inputs(std::span<Plan> plans, size_t job, std::span<const PlannedPath> promised,
                 EarlierOutputs& earlier_outputs, io::PlaceFinder& places) {
  InputWalk(plans, job, earlier_outputs).run(promised, places);
}

}  // namespace profmill
