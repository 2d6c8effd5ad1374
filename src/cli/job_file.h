#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/options.h"
#include "cli/settings.h"

namespace profmill::cli {

struct NamedJob {
  std::string name;
  /// The file and line where it starts.
  std::string place;
  Commands command = command::merge;
  Settings settings;
};

/// The jobs of a TOML file, whose keys are the options' names. Throws UsageError, with the line,
/// for a wrong key, type or value. `${NAME}` in a string comes from `variables`, or else from the
/// environment.
std::vector<NamedJob> read_job_file(const std::string& path,
                                    const std::map<std::string, std::string>& variables);

}  // namespace profmill::cli
