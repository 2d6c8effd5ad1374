#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/output_file.h"
#include "profmill/job.h"
#include "runtime/kinds.h"

namespace profmill {

/// Where and how a result is written.
struct Destination {
  std::string path;
  Format format = Format::extbinary;
  Codec codec = Codec::none;
  const Encoding& encoding;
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

/// The output's path, as far as it is known before its inputs are read.
std::string planned_path(const Job& job, const std::string& name);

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

/// The files of an output, written whole but not yet in place.
struct PendingOutput {
  explicit PendingOutput(const std::string& path) : profile(path) {}

  io::OutputFile profile;
  std::optional<io::OutputFile> imports;

  /// Empty for a file that is not written, and for a stream.
  std::string profile_digest() const { return profile.is_regular() ? profile.digest() : ""; }
  std::string imports_digest() const {
    return imports && imports->is_regular() ? imports->digest() : "";
  }

  void commit();
};

/// Writes a profile that has been fitted to the format.
std::unique_ptr<PendingOutput> write_output(const sample::Profile& profile, const Destination& to);
std::unique_ptr<PendingOutput> write_output(const instr::Profile& profile, const Destination& to);

/// The size that the file would have.
uint64_t output_size(AnyProfile profile, const Destination& to);

}  // namespace profmill
