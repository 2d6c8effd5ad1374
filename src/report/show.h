#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "instr/profile.h"
#include "io/sink.h"
#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/profile.h"

namespace profmill::report {

struct ShowOptions {
  /// How many hot functions to list. Without it, a few, unless functions are dumped.
  std::optional<size_t> top;
  /// Functions to dump, each by its exact name or else as a pattern.
  std::vector<std::string> functions;
  /// Dumps everything that the file holds.
  bool everything = false;
  bool cutoffs = false;
  bool symbols = false;
  bool demangle = false;
  bool json = false;

  size_t listed() const { return top.value_or(dumps_functions() ? 0 : 10); }
  bool dumps_functions() const { return everything || !functions.empty(); }
};

/// Says what a profile holds. Its functions must be hottest first.
void show(sample::Profile profile, Codec codec, const ShowOptions& options, io::Sink& out,
          Warnings& warnings);
void show(instr::Profile profile, Codec codec, const ShowOptions& options, io::Sink& out,
          Warnings& warnings);

}  // namespace profmill::report
