#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/sink.h"
#include "profmill/profile.h"
#include "sample/model/profile.h"
#include "sample/model/summary.h"

namespace profmill::sample {

struct HotFunction {
  std::string name;
  uint64_t total = 0;
  uint64_t largest_count = 0;
  uint64_t entries = 0;
};

/// What `show` says about a sample profile as a whole, in either form.
struct Overview {
  std::string format;
  /// Empty for text.
  std::string version;
  Codec codec = Codec::none;
  std::vector<std::string_view> flags;
  uint64_t functions = 0;
  /// The sum of the functions' stored totals.
  Uint128 samples = 0;
  Summary summary;
  /// A function is hot if any of its lines reaches the hot threshold.
  uint64_t hot_functions = 0;
  Uint128 hot_samples = 0;
  std::vector<HotFunction> hottest;
};

Overview overview_of(const Profile& profile, Codec codec, const ShowOptions& options);

/// These dump the functions that `profile` still has, and its symbols, which must be sorted.
void show_as_text(const Overview& overview, const Profile& profile, const ShowOptions& options,
                  io::Sink& out);
void show_as_json(const Overview& overview, const Profile& profile, const ShowOptions& options,
                  io::Sink& out);

/// The array of `llvm-profdata show --json`.
void show_as_llvm_json(const Profile& profile, io::Sink& out);

}  // namespace profmill::sample
