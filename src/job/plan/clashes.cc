// Every file that is written is compared with every other, and with every file that is read. A
// match is refused, except in these cases:
//
//   merge a b -o a                   The user names the file twice, and gets a warning.
//   merge in -o in/all               The walk has left `in/all` out.
//   batch in --out-dir in/out        Likewise, as long as `in/out` holds only earlier outputs.
//   batch in --out-dir in --in-place Each output replaces its own input.
//   job 1 writes, job 2 reads        A chain.
//   --baseline is the output         The gate reads it before it is replaced.

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "io/codec.h"
#include "io/output_file.h"
#include "job/destination.h"
#include "job/merge.h"
#include "job/plan/planning.h"
#include "job/plan/runs.h"
#include "job/plan/selection.h"
#include "perf/header.h"
#include "util/fail.h"
#include "util/threads.h"

namespace profmill {
namespace {

struct Write {
  const Plan* plan = nullptr;
  const PlannedPath* file = nullptr;
  bool is_report = false;
  /// Set for the files in a batch's folder.
  const PlannedOutput* of_batch = nullptr;

  bool is_of_merge() const { return !is_report && !plan->job().batch; }
};

std::string of_job(const Plan& plan) {
  return plan.request.name.empty() ? "" : " of job " + plan.request.name;
}

std::string describe(const Write& write) {
  return fmt::format("the {} {}{}", write.is_report ? "report" : "output", write.file->path,
                     of_job(*write.plan));
}

bool names_as_input(const Plan& plan, const io::Place& place) {
  return std::ranges::any_of(plan.named.roots,
                             [&](const PlannedPath& root) { return root.place.is_same_as(place); });
}

class ClashFinder {
 public:
  ClashFinder(std::span<const Plan> plans, EarlierOutputs& earlier_outputs)
      : earlier_outputs_(earlier_outputs) {
    for (const Plan& plan : plans) {
      if (plan.request.is_selected) plans_.push_back(&plan);
    }
  }

  void run() {
    for (const Plan* plan : plans_) add_writes(*plan);
    for (const Plan* plan : plans_) {
      check_named_reads(*plan);
      for (const PlannedInput& input : plan->inputs) {
        for (const Write& write : writes_to(input.file.place, input.file.path)) {
          if (!may_replace(write, *plan, input)) refuse_overwriting(write, *plan, input);
        }
        if (has_folders_) check_folders_above(*plan, input);
      }
      if (plan->job().batch) check_next_run(*plan);
    }
  }

 private:
  void add_writes(const Plan& plan) {
    for (const PlannedPath& file : plan.named.output) add({&plan, &file});
    for (const PlannedPath& file : plan.named.reports) add({&plan, &file, true});
    if (!plan.job().batch) return;
    for (const PlannedOutput& output : plan.outputs) {
      for (const PlannedPath& file : output.files) add({&plan, &file, false, &output});
    }
  }

  void add(const Write& write) {
    if (write.file->is_stream()) return;
    const io::Place& place = write.file->place;
    refuse_stored_result(*write.file);
    const auto [known, is_new] = by_path_.try_emplace(place.real_path);
    for (const Write& other : known->second) {
      if (!may_both_write(other, write))
        fail<UsageError>("{} would overwrite {}", describe(write), describe(other));
    }
    known->second.push_back(write);
    has_folders_ |= place.type == io::Place::Type::folder;
    if (place.type == io::Place::Type::file && place.identity)
      by_identity_.emplace(*place.identity, write);
  }

  static bool may_both_write(const Write& first, const Write& second) {
    if (first.plan == second.plan) {
      // Outputs whose names clash have been failed already, and write nothing.
      const auto has_failed = [](const Write& write) {
        return write.of_batch != nullptr && !write.of_batch->error.empty();
      };
      return (first.of_batch != nullptr && first.of_batch == second.of_batch) ||
             (has_failed(first) && has_failed(second));
    }
    // A later job may work on an earlier one's output in place.
    if (first.is_report || second.is_report) return false;
    if (second.of_batch != nullptr) return second.of_batch->replaces_input;
    return second.is_of_merge() &&
           names_as_input(*second.plan, second.plan->named.output.front().place);
  }

  void refuse_stored_result(const PlannedPath& file) const {
    for (const Plan* plan : plans_) {
      if (plan->named.is_stored_result(file.place))
        fail<UsageError>("{} is where the state or a part{} is kept", file.path, of_job(*plan));
    }
  }

  /// The writes to this file, under any of its names.
  std::vector<Write> writes_to(const io::Place& place, const std::string& path) const {
    const auto known = by_path_.find(place.real_path);
    std::vector<Write> writes = known == by_path_.end() ? std::vector<Write>() : known->second;
    if (place.type != io::Place::Type::file || !place.identity) return writes;
    const auto [first, last] = by_identity_.equal_range(*place.identity);
    for (auto other = first; other != last; ++other) {
      const PlannedPath& written = *other->second.file;
      if (written.place.real_path == place.real_path) continue;
      // Asked again, since another shard may have freed the inode for a new file in between.
      io::PlaceFinder now;
      if (now.find(written.path).identity == now.find(path).identity)
        writes.push_back(other->second);
    }
    return writes;
  }

  /// An output that is a folder may replace any object file in it. Where earlier outputs cannot be
  /// marked, it must do that the user has named the folder.
  void check_folders_above(const Plan& reader, const PlannedInput& input) const {
    const auto check = [&](const io::FoundFile& file) {
      for (std::string_view above = file.place.real_path; above.size() > 1;) {
        above = io::split_path(above).first;
        const auto writes = by_path_.find(above);
        if (writes == by_path_.end()) continue;
        const Write& write = writes->second.front();
        const bool is_meant =
            write.plan < &reader || write.file->place.is_same_as(input.file.place) ||
            (!input.is_chosen() && ((write.is_of_merge() && !io::can_be_marked(file.path)) ||
                                    earlier_outputs_.contains(*write.plan, file.place)));
        if (!is_meant)
          refuse_overwriting(write, reader, {.file = file, .is_result = input.is_result});
      }
    };
    if (input.file.member) return;
    std::ranges::for_each(input.file.files(), check);
    if (input.is_result && is_object_file(input.file.path)) check(input.file);
  }

  void check_named_reads(const Plan& plan) const {
    const auto refuse = [&](const Write& write, std::string_view what, const PlannedPath& read) {
      fail<UsageError>("{} would overwrite the {} {}{}", describe(write), what, read.path,
                       of_job(plan));
    };
    for (const PlannedPath& list : plan.named.lists) {
      for (const Write& write : writes_to(list.place, list.path)) refuse(write, "file", list);
    }
    for (const PlannedPath& root : plan.named.roots) {
      refuse_stored_result(root);
      for (const Write& write : writes_to(root.place, root.path)) {
        if (write.is_report) refuse(write, "profile", root);
      }
    }
    if (const std::optional<PlannedPath>& baseline = plan.named.baseline) {
      // Other outputs of the batch would be compared with the old or the new file, as it happens.
      for (const Write& write : writes_to(baseline->place, baseline->path)) {
        if (write.is_report ||
            (write.plan == &plan && write.of_batch != nullptr && plan.outputs.size() > 1))
          refuse(write, "baseline", *baseline);
      }
    }
  }

  bool may_replace(const Write& write, const Plan& reader, const PlannedInput& input) const {
    if (write.is_report) return input.is_result;
    const Plan& writer = *write.plan;
    const io::Place& place = input.file.place;
    const auto loses_nothing = [&] {
      return place.type == io::Place::Type::missing || earlier_outputs_.contains(writer, place);
    };
    const bool is_named_outright = write.is_of_merge() && !write.file->place.is_link;
    if (&writer < &reader) {
      return is_named_outright || input.is_named || !place.is_same_as(write.file->place) ||
             (write.of_batch != nullptr && write.of_batch->replaces_input) || loses_nothing();
    }

    // Replacing one name of a file leaves its hard links alone. Still, only a batch's own input is
    // meant to be linked to its output, as after `cp -al`.
    if (!place.is_same_as(write.file->place)) {
      return write.of_batch == nullptr ||
             place.identity == writer.inputs[write.of_batch->inputs.front()].file.place.identity;
    }
    if (input.file.is_archive_or_member()) return false;
    if (&writer == &reader && write.is_of_merge() && input.is_named)
      return write.file == &writer.named.output.front() || !input.is_chosen();
    if (&writer == &reader && write.of_batch != nullptr && write.of_batch->replaces_input)
      return is_in_place(writer) &&
             (write.file == &write.of_batch->files.front() || !input.is_chosen());
    // Without proof that it is an earlier output, the user must have named it outright, for a job
    // that reads its folder.
    return !input.is_chosen() &&
           (loses_nothing() ||
            (is_named_outright && (&writer == &reader || writer.would_find(place))));
  }

  static bool is_in_place(const Plan& plan) {
    return plan.job().batch && plan.job().batch->in_place;
  }

  [[noreturn]] static void refuse_overwriting(const Write& write, const Plan& reader,
                                              const PlannedInput& input) {
    const bool in_place_would_do =
        write.plan == &reader && write.of_batch != nullptr && write.of_batch->replaces_input;
    const std::string& path = input.file.member ? input.file.place.real_path : input.file.path;
    if (input.is_result) {
      fail<UsageError>(
          "{} would overwrite {}, which lies among the inputs{} and is not known to be an earlier "
          "output; remove that file, or write elsewhere",
          describe(write), path, of_job(reader));
    }
    fail<UsageError>("{} would overwrite the input {}{}; {}", describe(write), path, of_job(reader),
                     in_place_would_do ? "give --in-place if that is meant" : "write elsewhere");
  }

  static void check_next_run(const Plan& plan) {
    const Selector selector(plan.job());
    for (const PlannedOutput& output : plan.outputs) {
      for (const PlannedPath& file : output.files) {
        if (output.replaces_input || file.path.ends_with(imports_suffix)) continue;
        const std::optional<PlannedInput> found = plan.would_find(file.place);
        if (!found || found->is_result || !selector.would_choose(found->file)) continue;
        fail<UsageError>(
            "the next run would read the output {}{} as the input {}; write to another folder, or "
            "--exclude the outputs",
            file.path, of_job(plan), found->file.path);
      }
    }
  }

  EarlierOutputs& earlier_outputs_;
  std::vector<const Plan*> plans_;
  std::unordered_map<std::string_view, std::vector<Write>> by_path_;
  std::multimap<io::FileIdentity, Write> by_identity_;
  bool has_folders_ = false;
};

bool is_recording(const std::string& path) {
  return perf::is_recording(io::decode(io::open_file(path)).stream.peek(io::tar_block_size));
}

bool could_be_input(const std::string& path, const JobRequest& request) try {
  if (is_recording(path)) return true;
  if (request.reads_recordings) return false;
  with_threads(1, [&] { load_profile(path, {}); });
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

void refuse_clashes(std::span<const Plan> plans, EarlierOutputs& earlier_outputs) {
  ClashFinder(plans, earlier_outputs).run();
}

void refuse_reports_over_profiles(const Plan& plan) {
  for (const PlannedPath& report : plan.named.reports) {
    if (report.place.type == io::Place::Type::file && !report.is_stream() &&
        could_be_input(report.path, plan.request))
      fail<UsageError>("the report {}{} would overwrite a {}", report.path, of_job(plan),
                       is_recording(report.path) ? "recording" : "profile");
  }
}

}  // namespace profmill
