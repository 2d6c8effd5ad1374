#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/input_file.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

struct PlannedInput {
  io::InputFile file;
  /// What the job said about it, or about the folder or archive that it is in.
  const Input* given = nullptr;
  std::string source;
  /// What `--group-by` made of its path.
  std::optional<std::string> group;
  /// Why it is not to be read; empty if it is.
  std::string left_out;

  InputRecord record() const;

  /// For an input that is read after `earlier`. An archive is read as it is stored, but its last
  /// member is the last by path, as in a folder.
  bool is_newer_than(const PlannedInput& earlier) const {
    return given != earlier.given || file.path() > earlier.file.path();
  }
};

/// All files of the job's folders and archives, in order, labelled and marked as chosen or not.
/// The result points into `job`.
std::vector<PlannedInput> select_inputs(const Job& job, std::vector<std::string>& warnings);

}  // namespace profmill
