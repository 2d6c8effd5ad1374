#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profmill/job.h"
#include "runtime/kinds.h"

namespace profmill {

/// Where and how a result is written.
struct Destination {
  std::string path;
  Format format = Format::extbinary;
  Codec codec = Codec::none;
  const Encoding& encoding;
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

/// Replaces the file with a profile that has been fitted to the format.
void write_output(const sample::Profile& profile, const Destination& to);
void write_output(const instr::Profile& profile, const Destination& to);

/// The size that the file would have.
uint64_t output_size(AnyProfile profile, const Destination& to);

}  // namespace profmill
