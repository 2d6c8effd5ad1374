#include "job/plan/plan.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "elf/binaries.h"
#include "io/codec.h"
#include "io/output_file.h"
#include "job/destination.h"
#include "job/plan/runs.h"
#include "job/state/store.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill {
namespace {

namespace fs = std::filesystem;

PlannedPath resolve(const std::string& path, io::PlaceFinder& places) {
  return {path, places.find(path)};
}

std::vector<PlannedPath> files_of(const std::string& path, const std::vector<std::string>& suffixes,
                                  io::PlaceFinder& places) {
  std::vector<PlannedPath> files;
  files.reserve(suffixes.size());
  for (const std::string& suffix : suffixes) files.push_back(resolve(path + suffix, places));
  return files;
}

void plan_merge(Plan& plan) {
  PlannedOutput& output = plan.outputs.emplace_back(PlannedOutput{.files = plan.named.output});
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    if (plan.inputs[i].is_chosen()) output.inputs.push_back(i);
  }
  if (output.files.empty() || output.files.front().is_stream()) return;
  const PlannedPath& file = output.files.front();
  if (std::ranges::any_of(output.inputs, [&](size_t i) {
        return plan.inputs[i].file.place.is_same_as(file.place) &&
               plan.inputs[i].file.error.empty();
      })) {
    plan.warnings.push_back({.kind = Warning::Kind::output_is_input, .file = file.path});
  }
}

std::string output_name(const PlannedInput& input, const Job& job, const Batch& batch) {
  if (input.group) return fs::path(*input.group).lexically_normal();
  if (holds_runs(input.file)) return input.file.relative_path;
  if (appends_suffix(job)) return std::string(io::without_codec_suffix(input.file.relative_path));
  if (!batch.codec) return input.file.relative_path;
  return fmt::format("{}{}", io::without_codec_suffix(input.file.relative_path),
                     io::suffix_of(*batch.codec));
}

/// Fails the outputs whose names coincide, or of which one would be a folder of the other.
void refuse_equal_names(std::map<std::string, PlannedOutput>& outputs, const Plan& plan) {
  for (auto& [name, output] : outputs) {
    const auto clash = [&, &first = output](size_t other_input) {
      return fmt::format("{} and {} would both write {}", plan.inputs[first.inputs[0]].file.path,
                         plan.inputs[other_input].file.path, planned_path(plan.job(), first.name));
    };
    if (output.inputs.size() > 1) output.error = clash(output.inputs[1]);
    const std::string folder = name + "/";
    for (auto below = outputs.lower_bound(folder);
         below != outputs.end() && below->first.starts_with(folder); ++below)
      output.error = below->second.error = clash(below->second.inputs.front());
  }
}

/// Makes each group a folder, with an output for each binary.
std::map<std::string, PlannedOutput> for_each_binary(
    const std::map<std::string, PlannedOutput>& groups, const Job& job) {
  const elf::Binaries binaries(job.reading);
  std::map<std::string, PlannedOutput> outputs;
  for (const auto& [folder, group] : groups) {
    for (uint32_t index = 0; const elf::Binary* binary : binaries.profiled()) {
      const std::string name = (fs::path(folder) / binary->name()).lexically_normal();
      const PlannedOutput output{.name = name, .inputs = group.inputs, .binary = index++};
      if (!outputs.try_emplace(name, output).second) {
        fail<UsageError>("two profiled binaries have the name {}; give a folder that holds both",
                         binary->name());
      }
    }
  }
  return outputs;
}

void plan_batch(const Batch& batch, Plan& plan, io::PlaceFinder& places) {
  plan.has_groups = batch.group_by || is_by_binary(plan.job());
  std::map<std::string, PlannedOutput> outputs;
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    PlannedInput& input = plan.inputs[i];
    if (!input.is_chosen() || input.file.unlisted) continue;
    const std::string name = output_name(input, plan.job(), batch);
    if (!input.group && !input.file.error.empty()) {
      plan.spoken_for.insert(places.find(planned_path(plan.job(), name)).real_path);
    } else if (name == io::standard_stream) {
      input.file.error = "it has no name that its output could take";
    } else if (!stays_in_folder(name) && (batch.group_by || !plan.has_groups)) {
      input.file.error =
          fmt::format("the name {} has no place within the output folder", quote(name));
    } else {
      outputs.try_emplace(name, PlannedOutput{.name = name}).first->second.inputs.push_back(i);
    }
  }
  if (!plan.has_groups) refuse_equal_names(outputs, plan);
  if (is_by_binary(plan.job())) outputs = for_each_binary(outputs, plan.job());

  const std::vector<std::string> suffixes = possible_suffixes(plan.job());
  plan.outputs.reserve(outputs.size());
  for (auto& [name, output] : outputs) {
    if (!plan.writes_archive()) {
      const bool is_folder = std::ranges::any_of(
          output.inputs, [&](size_t input) { return holds_runs(plan.inputs[input].file); });
      output.files = files_of(planned_path(plan.job(), name),
                              is_folder ? std::vector<std::string>(1) : suffixes, places);
      const io::FoundFile& first = plan.inputs[output.inputs.front()].file;
      output.replaces_input = !plan.has_groups && output.inputs.size() == 1 && !first.member &&
                              first.place.is_same_as(output.files.front().place);
    }
    plan.outputs.push_back(std::move(output));
  }
}

}  // namespace

bool PlannedPath::is_stream() const {
  return place.type == io::Place::Type::other || io::descriptor_named(path);
}

bool NamedPaths::outputs_overlap(const io::Place& place) const {
  if (out_dir) return out_dir->place.overlaps(place);
  return !output.empty() && !output.front().is_stream() && output.front().place.overlaps(place);
}

bool NamedPaths::is_stored_result(const io::Place& place) const {
  const std::string_view name = io::split_path(place.real_path).second;
  return (parts_folder && place.is_inside(parts_folder->place) && is_part_name(name)) ||
         (state_folder && place.is_inside(state_folder->place) && is_state_name(name));
}

InputRecord Plan::record_of(const PlannedInput& input) const {
  return {.path = input.file.path,
          .source = input.source,
          .weight = given(input).weight,
          .error = input.left_out};
}

std::optional<PlannedInput> Plan::would_find(const io::Place& place) const {
  for (std::string_view above = place.real_path; !input_folders.empty() && above.size() > 1;) {
    above = io::split_path(above).first;
    const auto folder = input_folders.find(above);
    if (folder == input_folders.end()) continue;
    const std::string rest = place.real_path.substr(above == "/" ? 1 : above.size() + 1);
    PlannedInput input = folder->second;
    input.is_result = named.out_dir && place.is_inside(named.out_dir->place) &&
                      named.out_dir->place.is_inside(input.file.place);
    input.file = {.path = io::join_path(input.file.path, rest),
                  .relative_path = io::join_path(input.file.relative_path, rest),
                  .place = place,
                  .is_behind_link = input.file.is_behind_link};
    return input;
  }
  return std::nullopt;
}

NamedPaths resolve_named_paths(const JobRequest& request, io::PlaceFinder& places) {
  const Job& job = request.job;
  const auto to_read = [&](const std::string& path) {
    return path == io::standard_stream ? PlannedPath{path, {.type = io::Place::Type::other}}
                                       : resolve(path, places);
  };
  // A shell may have sent standard output to a file among the inputs.
  const auto to_write = [&](const std::string& path) {
    return PlannedPath{path, places.find(path == io::standard_stream ? "/dev/stdout" : path)};
  };
  NamedPaths named;
  for (const Input& input : job.inputs) named.roots.push_back(to_read(input.path));
  for (const std::string& list : request.lists) named.lists.push_back(to_read(list));
  for (const auto& list :
       {job.reading.remapping_file, job.encoding.symbols_file, job.passes.only_in}) {
    if (list) named.lists.push_back(to_read(*list));
  }
  for (const auto* paths : {&job.passes.redact_lists, &job.reading.correlated_binaries,
                            &job.reading.profiled_binaries}) {
    for (const std::string& path : *paths) named.lists.push_back(to_read(path));
  }
  if (job.gates.baseline) named.baseline = to_read(*job.gates.baseline);
  if (job.output) named.output = {to_write(*job.output)};
  if (job.output && !named.output.front().is_stream())
    named.output = files_of(*job.output, possible_suffixes(job), places);
  if (job.batch && writes_archive(*job.batch)) {
    named.output = {resolve(job.batch->folder, places)};
  } else if (job.batch) {
    named.out_dir = resolve(job.batch->folder, places);
    named.state_folder = resolve(state_folder_of(*job.batch), places);
  }
  if (job.sharding) named.parts_folder = resolve(job.sharding->parts_folder, places);
  for (const std::string& report : request.reports) named.reports.push_back(to_write(report));
  return named;
}

void plan_outputs(Plan& plan, io::PlaceFinder& places) {
  if (const std::optional<Batch>& batch = plan.job().batch) return plan_batch(*batch, plan, places);
  plan_merge(plan);
}

bool stays_in_folder(const std::string& name) {
  const fs::path path = name;
  return path.is_relative() && path.has_filename() && !io::is_bookkeeping(name) &&
         std::ranges::none_of(path,
                              [](const fs::path& part) { return part == ".." || part == "."; });
}

}  // namespace profmill
