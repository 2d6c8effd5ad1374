#include "runtime/plan.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "io/codec.h"
#include "io/file.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

namespace fs = std::filesystem;

void plan_merge(const Job& job, Plan& plan) {
  const std::optional<io::FileIdentity> old_output =
      job.output ? io::identity_of(*job.output) : std::nullopt;
  PlannedOutput& output = plan.outputs.emplace_back();
  for (PlannedInput& input : plan.inputs) {
    if (!input.left_out.empty()) continue;
    output.inputs.push_back(&input);
    // A job that writes into a folder that it reads counts everything again on its next run.
    if (old_output && input.file.found().identity == old_output &&
        input.file.path() != input.given->path) {
      plan.warnings.push_back(
          fmt::format("the old {} lies in the input folder {}, so it is merged in too",
                      input.file.path(), input.given->path));
    }
  }
}

std::string output_name(const PlannedInput& input, const Batch& batch) {
  if (input.group) return fs::path(*input.group).lexically_normal();
  if (!batch.codec) return input.file.relative_path();
  return fmt::format("{}{}", io::without_codec_suffix(input.file.relative_path()),
                     io::suffix_of(*batch.codec));
}

bool stays_in_folder(const fs::path& name) {
  return name.is_relative() && name.has_filename() && !io::is_bookkeeping(name.native()) &&
         std::ranges::none_of(name,
                              [](const fs::path& part) { return part == ".." || part == "."; });
}

/// Refuses the outputs that would overwrite each other, or another output's input.
void refuse_clashes(std::map<std::string, PlannedOutput>& outputs, const Batch& batch) {
  std::map<io::FileIdentity, const PlannedInput*> inputs;
  for (const auto& [name, output] : outputs) {
    if (const auto& identity = output.inputs.front()->file.found().identity)
      inputs[*identity] = output.inputs.front();
  }
  for (auto& [name, output] : outputs) {
    const fs::path path = fs::path(batch.folder) / name;
    const auto clash = [&](const PlannedOutput& other, const PlannedInput* input) {
      return fmt::format("{} and {} would both write {}", other.inputs.front()->file.path(),
                         input->file.path(), path.native());
    };
    if (output.inputs.size() > 1) output.error = clash(output, output.inputs[1]);
    for (auto below = outputs.lower_bound(name + "/");
         below != outputs.end() && below->first.starts_with(name + "/"); ++below) {
      output.error = below->second.error = clash(output, below->second.inputs.front());
    }
    const std::optional<io::FileIdentity> old = io::identity_of(path);
    if (old && inputs.contains(*old) && old != output.inputs.front()->file.found().identity) {
      output.error = fmt::format("the output of {} would overwrite the input {}",
                                 output.inputs.front()->file.path(), inputs[*old]->file.path());
    }
  }
}

void plan_batch(const Batch& batch, Plan& plan) {
  std::map<std::string, PlannedOutput> outputs;
  for (PlannedInput& input : plan.inputs) {
    if (!input.left_out.empty() || input.file.found().unlisted) continue;
    const std::string name = output_name(input, batch);
    if (!input.group && !input.file.error().empty()) continue;
    if (name == io::standard_stream) {
      input.file.set_error("it has no name that its output could take");
    } else if (!stays_in_folder(name)) {
      input.file.set_error(
          fmt::format("the name {} has no place within the output folder", quote(name)));
    } else {
      outputs.try_emplace(name, PlannedOutput{.name = name}).first->second.inputs.push_back(&input);
    }
  }
  if (!batch.group_by) refuse_clashes(outputs, batch);
  for (auto& [name, output] : outputs) plan.outputs.push_back(std::move(output));
}

}  // namespace

Plan::Plan(const Job& job) : inputs(select_inputs(job, warnings)) {
  for (const Share& share : job.merging.shares) {
    if (std::ranges::count(inputs, share.source, &PlannedInput::source) > 0) continue;
    fail<UsageError>(
        "--share: no input has the source {}; label inputs with --source or --source-by",
        quote(share.source));
  }
  if (job.batch) {
    plan_batch(*job.batch, *this);
  } else {
    plan_merge(job, *this);
  }
}

}  // namespace profmill
