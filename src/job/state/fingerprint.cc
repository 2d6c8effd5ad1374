#include "job/state/fingerprint.h"

#include "io/file_digest.h"
#include "job/destination.h"
#include "job/plan/runs.h"
#include "job/state/serialize.h"
#include "util/digest.h"
#include "util/parallel.h"

namespace profmill {
namespace {

/// Every option counts, unless it is cleared here. So a new option can cause needless work, but
/// never a stale result.
Job without_options_that_change_no_result(Job job) {
  // These decide which inputs there are, and the inputs themselves are in the fingerprint.
  job.inputs.clear();
  job.selection = {};
  // Paths may be spelled otherwise on another machine. The content of these files counts instead.
  for (std::optional<std::string>* path : {&job.reading.remapping_file, &job.encoding.symbols_file,
                                           &job.gates.baseline, &job.output, &job.passes.only_in})
    path->reset();
  job.passes.redact_lists.clear();
  job.reading.correlated_binaries.clear();
  job.reading.profiled_binaries.clear();
  job.reading.debug_folders.clear();
  if (job.batch) {
    job.batch->folder.clear();
    if (job.batch->group_by) job.batch->group_by->clear();
    job.batch->force = job.batch->in_place = job.batch->prune = false;
  }
  job.sharding.reset();
  job.threads = 0;
  job.max_memory.reset();
  job.dry_run = false;
  return job;
}

Job without_options_that_change_no_byte(Job job) {
  job.failures = {};
  job.gates = {};
  job.explain.clear();
  job.reading.kind.reset();
  job.reading.max_input_size = Reading().max_input_size;
  job.batch.reset();  // in place, the file keeps its name and so its codec
  return job;
}

/// Adds the fields that differ from their defaults, each with its position. An option that a later
/// release adds at the end of its struct then leaves the digest as it is.
template <class Value>
void add_changes(Digest& digest, const Value& value, const Value& usual, const std::string& place) {
  if constexpr (std::is_aggregate_v<Value>) {
    [&]<size_t... I>(std::index_sequence<I...>) {
      (add_changes(digest, boost::pfr::get<I>(value), boost::pfr::get<I>(usual),
                   fmt::format("{}.{}", place, I)),
       ...);
    }(std::make_index_sequence<boost::pfr::tuple_size_v<Value>>());
  } else if (const std::string bytes = serialize(value); bytes != serialize(usual)) {
    digest.add(place, bytes);
  }
}

std::string digest_of_options(const Job& job, const JobContext& context) {
  Digest digest;
  add_changes(digest, job, Job(), "");
  digest.add(serialize(context.remapping.rules));
  for (const io::ListLine& symbol : context.extra_symbols) digest.add(symbol.text);
  for (const RedactionRule& rule : context.redaction.rules()) digest.add(rule.allows, rule.pattern);
  if (context.only_in) digest.add(context.only_in->digest());
  return digest.hex();
}

}  // namespace

Fingerprints::Fingerprints(const JobContext& context) : context_(context) {
  // Two builds with one version number can still differ.
  Digest build;
  build.add(PROFMILL_VERSION, io::digest_of_file("/proc/self/exe"));
  build_ = build.hex();
  const Job job = without_options_that_change_no_result(context.job);
  all_options_ = digest_of_options(job, context) + context.binaries.digest();
  shaping_options_ = digest_of_options(without_options_that_change_no_byte(job), context);
  if (const std::optional<std::string>& baseline = context.job.gates.baseline;
      baseline && job.batch && baseline_for(context.job, "name") == baseline)
    shared_baseline_ = digest_of_profile(*baseline).value_or("");
}

StoredResult Fingerprints::outline(const OutputTask& task) const {
  StoredResult result{.name = task.output->name, .build = build_, .recipe = recipe(task)};
  if (task.output->replaces_input) {
    result.origin = StoredResult::in_place_origin;
  } else if (context_.job.batch) {
    const PlannedInput& first = *task.inputs.front();
    result.origin =
        origin_of(first.group.has_value(), first.group ? result.name : first.file.relative_path);
  }
  return result;
}

std::string Fingerprints::recipe(const OutputTask& task) const {
  Digest digest;
  digest.add(shaping_options_);
  for (const PlannedInput* input : task.inputs) digest.add(context_.plan.given(*input).weight);
  return digest.hex();
}

std::string Fingerprints::fingerprint(const OutputTask& task, std::span<const std::string> inputs,
                                      const std::string& others) const {
  Digest digest;
  digest.add(build_, all_options_, others);
  const PlannedInput* previous = nullptr;
  for (size_t i = 0; const PlannedInput* input : task.inputs) {
    if (inputs[i].empty()) return "";
    Input given = context_.plan.given(*input);
    given.path = input->file.relative_path;
    given.source = input->source;
    digest.add(serialize(given), inputs[i++], input->age,
               previous != nullptr && previous->root == input->root);
    // The globs also choose within a stream.
    if (holds_runs(input->file)) digest.add(serialize(context_.job.selection));
    previous = input;
  }
  return digest.hex();
}

std::string Fingerprints::baseline(const std::string& path,
                                   const std::optional<std::string>& as_read) const {
  const std::optional<std::string> baseline = baseline_for(context_.job, path);
  if (!baseline) return "";
  // An output that is its own baseline and has not changed would pass the gate again.
  io::PlaceFinder places;
  if (places.find(*baseline).is_same_as(places.find(path))) return "the output itself";
  if (as_read) return *as_read;
  return baseline == context_.job.gates.baseline ? shared_baseline_
                                                 : digest_of_profile(*baseline).value_or("");
}

std::vector<std::string> digest_inputs(const OutputTask& task, const io::InputReader& reader) {
  std::vector<std::string> digests(task.inputs.size());
  for_each_index(digests.size(), 1,
                 [&](size_t i) { digests[i] = reader.digest_of(task.inputs[i]->file); });
  return digests;
}

std::vector<std::string> digests_as_read(const OutputTask& task, const io::InputReader& reader) {
  std::vector<std::string> digests;
  for (size_t i = 0; i < task.inputs.size(); ++i) {
    const std::string& as_read = task.notes[i].digest;
    digests.push_back(as_read.empty() ? reader.digest_of(task.inputs[i]->file) : as_read);
  }
  return digests;
}

}  // namespace profmill
