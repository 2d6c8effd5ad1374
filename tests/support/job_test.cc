#include "support/job_test.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace profmill::test {

std::string JobTest::skipped_in(const std::string& report) const {
  const Json json = read_json(report);
  std::vector<std::string> paths;
  for (const Json& input : json["inputs"]) {
    if (input["status"] == "skipped") paths.push_back(input["path"]);
  }
  return fmt::format("{}", fmt::join(paths, " "));
}

}  // namespace profmill::test
