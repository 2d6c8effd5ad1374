#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "inspect/file_listing.h"
#include "inspect/hotspot_listing.h"
#include "profmill/job.h"
#include "profmill/profile.h"

namespace profmill::cli {

struct Option;

struct RecordingSettings {
  std::vector<std::string> dsos;
  std::vector<std::string> events;
  std::optional<std::string> symfs;
  HotspotOptions listing;
  std::optional<std::string> cfg;
  std::string primary_event = "cpu-cycles";
};

/// Of `check --against`.
struct MatchSettings {
  std::optional<std::string> binary;
  std::vector<std::string> recordings;
  std::optional<Percent> least;
};

/// Everything that options can say.
struct Settings {
  /// Its inputs are put together from the four lists below.
  Job job;
  std::vector<std::string> operands;
  std::vector<Input> weighted_inputs;
  std::vector<std::string> input_lists;
  std::vector<Input> source_inputs;
  /// The files that `@FILE` arguments named.
  std::vector<std::string> argument_files;
  /// Where the value that is being applied stands on the command line or in the job file. Each
  /// input takes this as its `recency`; the two lists here have it for operands and list files.
  uint64_t position = 0;
  std::vector<uint64_t> operand_positions;
  std::vector<uint64_t> list_positions;

  std::vector<std::string> reports;
  ShowOptions show;
  LlvmListing llvm;
  size_t test_traces = 0;
  DiffOptions diff;
  RecordingSettings recordings;
  MatchSettings match;
  std::vector<std::string> absent_patterns;
  std::vector<std::string> absent_lists;

  /// Of the two script commands.
  std::string script_input = "-";
  std::optional<std::string> cwp;
  std::optional<std::string> benchmark;

  /// The jobs of a job file to run; all, if empty.
  std::vector<std::string> job_names;
  std::map<std::string, std::string> variables;

  /// The arguments as a shell would take them; and the same without what may name a function.
  std::string command;
  std::string discreet_command;

  /// The options as they were given, in order.
  std::vector<std::pair<const Option*, std::string>> given;

  std::optional<std::string> parts_folder;

  bool json_log = false;
  bool help = false;
  bool version = false;
  bool quiet = false;
  bool timings = false;

  /// What relative paths start from, if not the current folder.
  std::filesystem::path base;

  void add_operand(std::string operand) {
    operands.push_back(std::move(operand));
    operand_positions.push_back(position);
  }
  Batch& batch() { return job.batch ? *job.batch : job.batch.emplace(); }
  std::string resolve(const std::string& path) const {
    return path == "-" ? path : (base / path).native();
  }
};

}  // namespace profmill::cli
