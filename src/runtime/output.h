#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profmill/job.h"
#include "sample/profile.h"

namespace profmill {

/// The format that the options ask for, else the one that the output's name implies, else the one
/// that the options need, else gcov for gcov inputs and extbinary for others. A terminal gets text.
/// Throws UsageError if an option cannot apply to that format.
Format choose_format(const Encoding& encoding, const std::string& output,
                     std::optional<Format> of_inputs);

/// Where and how a result is written.
struct Destination {
  std::string path;
  Format format = Format::extbinary;
  Codec codec = Codec::none;
  const Encoding& encoding;
};

/// Fits the profile to the format, and replaces the file with it.
void write_output(sample::Profile& profile, const Destination& to,
                  std::vector<std::string>& warnings);

/// The size that the file would have.
uint64_t output_size(sample::Profile profile, const Destination& to);

}  // namespace profmill
