// What one shard leaves for the final step. docs/clusters.md has the format.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "profmill/job.h"

namespace profmill {

/// Replaces the part of shard `index`. `fingerprint` stands for the options and that shard's
/// inputs.
void write_part(const Sharding& sharding, size_t index, const std::string& fingerprint,
                const std::vector<std::string>& content);

/// Throws Error if the part is missing, damaged, or has another fingerprint.
std::vector<std::string> read_part(const Sharding& sharding, size_t index,
                                   const std::string& fingerprint);

}  // namespace profmill
