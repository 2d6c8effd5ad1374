// How much of a profile still applies to a binary.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profmill/job.h"
#include "profmill/ledger.h"
#include "profmill/profile.h"

namespace profmill {

struct HotName {
  std::string name;
  /// Of all samples on its side.
  double share = 0;
};

struct BinaryMatch {
  std::string profile;
  std::string binary;
  /// All of the profile's top-level functions, and those that the binary has.
  Change functions;
  Change samples;
  /// The others, hottest first.
  std::vector<HotName> missing;
  /// If there are recordings: the binary's sampled functions that the profile lacks, hottest first.
  std::optional<std::vector<HotName>> unprofiled;
  Warnings warnings;
};

/// Errors name the file.
BinaryMatch match_with_binary(const std::string& profile, const std::string& binary,
                              const std::vector<std::string>& recordings, const Reading& reading);

std::string render(const BinaryMatch& match, const ShowOptions& options);

}  // namespace profmill
