#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/pass.h"
#include "profmill/job.h"

namespace profmill {

/// Where and how a result is written.
struct Destination {
  std::string path;
  Target target;
  Codec codec = Codec::none;
  /// See `io::OutputFile::mark_as_output`.
  bool is_marked = false;
};

/// What an output's inputs were.
struct InputTraits {
  ProfileKind kind = ProfileKind::sample;
  /// None if they differ.
  std::optional<Format> format;
  Codec codec = Codec::none;
};

/// `name` is the output's within a batch. The path is empty if no profile is to be written. Throws
/// UsageError if an option cannot apply to the format.
Destination destination_for(const Job& job, const std::string& name, const InputTraits& inputs);

/// Whether the job says how its outputs are to be encoded or compressed.
bool has_format_options(const Job& job);

/// The output's path, as far as it is known before its inputs are read.
std::string planned_path(const Job& job, const std::string& name);

/// The reverse, for a batch: the path of an output within the folder or archive.
std::string name_in_batch(const Job& job, const std::string& path);

/// Whether the batch's folder is in fact an archive: it is named like one, and no folder is there.
bool writes_archive(const Batch& batch);

/// The baseline of the output at `path`: the job's, or the file of that name in its folder.
std::optional<std::string> baseline_for(const Job& job, const std::string& path);

/// What `destination_for` may append to `planned_path`, whatever the inputs turn out to be; and
/// then what gives the lists of imports that may go with those files.
std::vector<std::string> possible_suffixes(const Job& job);

/// A gcov file's module groups are listed in a second file beside it.
inline constexpr std::string_view imports_suffix = ".imports";

inline std::string imports_path(std::string path) {
  return path.append(imports_suffix);
}

/// Whether the job is a batch with an output for each profiled binary: it has several, or a folder.
bool is_by_binary(const Job& job);

/// Whether a batch's outputs get the suffix of their format, and do not just keep their inputs'
/// names.
bool appends_suffix(const Job& job);

}  // namespace profmill
