// A plan lists every path that a job reads or writes. It is a plain value, made before anything
// runs, and the same for a run, a dry run, each shard and the join.
#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "io/folder.h"
#include "io/place.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

/// A job, and the files that its caller reads and writes on its behalf.
struct JobRequest {
  /// Empty, unless it is one of several in a job file.
  std::string name;
  Job job;
  /// The job file, and lists of inputs.
  std::vector<std::string> lists;
  std::vector<std::string> reports;
  /// Its inputs are perf.data files, and no compiler profiles.
  bool reads_recordings = false;
  /// False for a command that looks at its inputs in a way of its own.
  bool merges_inputs = true;
  /// False for a job of the file that is not to run this time. The others still need to know
  /// which files are its own.
  bool is_selected = true;
  /// Why it cannot run, if that is known already.
  std::string failure;
  std::stop_token cancel;
  /// See `RunRecord`.
  std::string command;

  // What only the command line needs.

  /// The process exits after this job, so a merge's result is not freed piece by piece.
  bool ends_process = false;
  /// See `AccumulatorSetup` and `Target`.
  bool accept_empty = false;
  bool like_scripts = false;
  /// The inputs from this index on add nothing. They only credit their source with the functions
  /// that earlier inputs gave.
  size_t first_labelling_input = std::numeric_limits<size_t>::max();
};

struct PlannedPath {
  std::string path;
  io::Place place;

  /// Standard output, a pipe or a device: writing to it replaces nothing.
  bool is_stream() const;
};

/// The paths that a job names. They are known without listing any folder.
struct NamedPaths {
  /// One for each of the job's `inputs`.
  std::vector<PlannedPath> roots;
  /// Those of the request, the remapping file, the symbol list, the lists of patterns and the
  /// binaries.
  std::vector<PlannedPath> lists;
  std::optional<PlannedPath> baseline;
  /// A merge's output, and the list of imports that may go with it; or a batch's archive.
  std::vector<PlannedPath> output;
  std::optional<PlannedPath> out_dir;
  std::optional<PlannedPath> state_folder;
  std::optional<PlannedPath> parts_folder;
  std::vector<PlannedPath> reports;

  /// Whether the profiles that the job writes may lie at or inside `place`, or the reverse.
  bool outputs_overlap(const io::Place& place) const;
  /// Whether the baseline is the one file that the job writes.
  bool is_own_baseline() const {
    return baseline && !output.empty() && baseline->place.is_same_as(output.front().place);
  }
  /// Whether this is one of the files in which the job keeps its state or its parts.
  bool is_stored_result(const io::Place& place) const;
};

struct PlannedInput {
  io::FoundFile file;
  /// Which of the job's `inputs` it is, or lies in.
  size_t root = 0;
  /// It is that input itself, and no file of a folder or archive.
  bool is_named = false;
  std::string source;
  /// What `--group-by` made of its path.
  std::optional<std::string> group;
  /// Why it is not to be read; empty if it is.
  std::string left_out;
  /// It is left out because it lies where this job, or another of its file, puts its results.
  bool is_result = false;
  /// It does not exist yet, but an earlier job of the file will write it.
  bool is_promised = false;
  /// It lies beside the subfolders of `--each-subfolder`.
  bool is_beside_runs = false;
  /// In days, if the job asks for ages.
  uint64_t age = 0;

  bool is_chosen() const { return left_out.empty(); }
};

struct PlannedOutput {
  /// In a batch, the path within the output folder. A group's still lacks its suffixes.
  std::string name;
  /// Indexes into the plan's inputs, in the order in which they are merged.
  std::vector<size_t> inputs;
  /// Every file that it may be written to, since a group's suffix depends on what its inputs turn
  /// out to be. Lists of imports come last. There are none for a member of an archive.
  std::vector<PlannedPath> files;
  /// In a batch, it is written over its only input.
  bool replaces_input = false;
  /// Why it cannot be written.
  std::string error;
  /// In a batch with an output for each profiled binary, its index among those.
  std::optional<uint32_t> binary;
};

struct Plan {
  JobRequest request;
  NamedPaths named;

  /// Those of a batch that belong to no output are left out, or have an error.
  std::vector<PlannedInput> inputs;
  /// The folders in which a new file would become an input, by real path.
  std::map<std::string, PlannedInput, std::less<>> input_folders;
  /// A merge has exactly one; a batch's are sorted by name.
  std::vector<PlannedOutput> outputs;
  Warnings warnings;

  /// The earlier jobs of the file whose outputs it reads.
  std::set<size_t> waits_for;
  /// One of those runs too, and its outputs are only there once it has been joined. So the shards
  /// skip this job, and the join runs it whole.
  bool is_left_to_join = false;
  /// Real paths that are no stale outputs, although the job will not write them: those of other
  /// jobs of the file, and those of inputs that cannot be read today.
  std::set<std::string> spoken_for;
  /// Its outputs lie among inputs, so they are to carry a mark that tells them apart.
  bool marks_outputs = false;
  /// It is a batch that merges several inputs into each output.
  bool has_groups = false;

  const Job& job() const { return request.job; }
  bool writes_archive() const { return job().batch && !named.out_dir; }
  const Input& given(const PlannedInput& input) const { return job().inputs[input.root]; }
  InputRecord record_of(const PlannedInput& input) const;

  /// For an input that is read after `earlier`.
  bool is_newer(const PlannedInput& input, const PlannedInput& earlier) const {
    return input.root == earlier.root ? input.file.path > earlier.file.path
                                      : given(input).recency >= given(earlier).recency;
  }

  /// How a walk of the input folders would find a file at `place`; none if it would not. It is
  /// a result if the way leads through the job's output folder.
  std::optional<PlannedInput> would_find(const io::Place& place) const;
};

NamedPaths resolve_named_paths(const JobRequest& request, io::PlaceFinder& places);

/// Sorts the chosen inputs into outputs, and resolves the files that those may be written to.
void plan_outputs(Plan& plan, io::PlaceFinder& places);

/// Whether `name` is a relative path that cannot lead out of its folder, or to bookkeeping.
bool stays_in_folder(const std::string& name);

}  // namespace profmill
