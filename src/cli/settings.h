#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profmill/job.h"
#include "report/show.h"

namespace profmill::cli {

/// Everything that options can say.
struct Settings {
  /// Its inputs are put together from the four lists below.
  Job job;
  std::vector<std::string> operands;
  std::vector<Input> weighted_inputs;
  std::vector<std::string> input_lists;
  std::vector<Input> source_inputs;

  std::vector<std::string> reports;
  report::ShowOptions show;

  /// Of the two script commands.
  std::string script_input = "-";
  std::optional<std::string> cwp;
  std::optional<std::string> benchmark;

  bool help = false;
  bool quiet = false;
  bool timings = false;

  /// What relative paths start from, if not the current folder.
  std::filesystem::path base;

  std::string resolve(const std::string& path) const {
    return path == "-" ? path : (base / path).native();
  }
};

}  // namespace profmill::cli
