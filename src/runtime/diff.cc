#include "runtime/diff.h"

#include <array>

#include "io/file.h"
#include "runtime/load.h"
#include "sample/compare.h"
#include "sample/passes/match_renamed.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill {

Difference diff_files(const std::string& old_path, const std::string& new_path,
                      const Reading& reading, bool match_renamed) {
  if (old_path == io::standard_stream && new_path == old_path)
    fail<UsageError>("standard input can be read only once");
  const auto names = std::make_shared<NameTable>();
  const std::array paths = {old_path, new_path};
  std::array<LoadedProfile, 2> sides;
  for_each_index(sides.size(), 1,
                 [&](size_t i) { sides[i] = load_profile(paths[i], reading, names); });
  auto& [old_side, new_side] = sides;

  std::optional<Renamed> renamed;
  if (match_renamed) renamed = respell(old_side.profile, used_names(new_side.profile));
  try {
    Difference difference{compare(old_side.profile, new_side.profile), renamed, old_side.warnings};
    std::ranges::copy(new_side.warnings, std::back_inserter(difference.warnings));
    if (difference.comparison.old_samples == 0 || difference.comparison.new_samples == 0) {
      difference.warnings.push_back(
          fmt::format("the counts of {} add up to 0, so nothing overlaps",
                      paths[difference.comparison.old_samples == 0 ? 0 : 1]));
    }
    return difference;
  } catch (const Error& error) {
    fail("{} and {}: {}", old_path, new_path, error.what());
  }
}

}  // namespace profmill
