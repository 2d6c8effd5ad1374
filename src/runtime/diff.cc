#include "runtime/diff.h"

#include <array>

#include "instr/compare.h"
#include "instr/passes.h"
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

  try {
    if (kind_of(old_side.profile) != kind_of(new_side.profile)) {
      fail("{} cannot be compared with {}", describe(kind_of(old_side.profile)),
           describe(kind_of(new_side.profile)));
    }
    Difference difference = std::visit(
        [&]<class Profile>(Profile& old_profile) {
          const auto& new_profile = std::get<Profile>(sides[1].profile);
          const std::optional<Renamed> renamed =
              match_renamed ? std::optional(respell(old_profile, used_names(new_profile)))
                            : std::nullopt;
          return Difference{compare(old_profile, new_profile), renamed, sides[0].warnings};
        },
        old_side.profile);
    std::ranges::copy(new_side.warnings, std::back_inserter(difference.warnings));
    if (difference.comparison.old_samples == 0 || difference.comparison.new_samples == 0) {
      difference.warnings.push_back(
          {Warning::Kind::no_counts, {}, paths[difference.comparison.old_samples == 0 ? 0 : 1]});
    }
    return difference;
  } catch (const Error& error) {
    fail("{} and {}: {}", old_path, new_path, error.what());
  }
}

}  // namespace profmill
