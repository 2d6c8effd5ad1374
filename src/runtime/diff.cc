#include "runtime/diff.h"

#include <array>

#include "instr/compare.h"
#include "instr/passes.h"
#include "io/file.h"
#include "runtime/load.h"
#include "sample/compare.h"
#include "sample/passes/match_renamed.h"
#include "util/demangle.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill {
namespace {

Difference difference_of(const sample::Profile& old_profile, const sample::Profile& new_profile,
                         const DiffOptions& asked) {
  if (asked.context_sensitive)
    fail<UsageError>("--cs does not apply to a sample profile; leave it out");
  return {.comparison = compare(old_profile, new_profile)};
}

Difference difference_of(const instr::Profile& old_profile, const instr::Profile& new_profile,
                         const DiffOptions& asked) {
  if (asked.similarity_cutoff > 0)
    fail<UsageError>(
        "--similarity-cutoff does not apply to an instrumentation profile; use --value-cutoff");
  instr::EdgeOverlap edges = edge_overlap(
      old_profile, new_profile, asked.context_sensitive,
      [&](std::string_view name, uint64_t largest) { return asked.lists(name, largest); });
  Comparison comparison = compare(old_profile, new_profile, asked.context_sensitive);
  comparison.similarity = edges.figure();
  return {.comparison = std::move(comparison), .edges = std::move(edges)};
}

}  // namespace

bool DiffOptions::lists(std::string_view name, uint64_t largest_count) const {
  if (value_cutoff && largest_count >= *value_cutoff) return true;
  if (functions.empty()) return false;
  const std::string spelling = demangle ? demangle_context(name) : std::string(name);
  return std::ranges::any_of(functions, [&](const std::string& part) {
    return !part.empty() && spelling.find(part) != std::string::npos;
  });
}

Difference diff_files(const std::string& old_path, const std::string& new_path,
                      const Reading& reading, bool match_renamed, const DiffOptions& asked) {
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
          Difference found = difference_of(old_profile, new_profile, asked);
          found.renamed = renamed;
          return found;
        },
        old_side.profile);
    difference.old_path = old_path;
    difference.new_path = new_path;
    difference.warnings = old_side.warnings;
    std::ranges::copy(new_side.warnings, std::back_inserter(difference.warnings));
    if (difference.comparison.old_samples == 0 || difference.comparison.new_samples == 0) {
      difference.warnings.push_back(
          {Warning::Kind::no_counts, {}, paths[difference.comparison.old_samples == 0 ? 0 : 1]});
    }
    return difference;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    fail("{} and {}: {}", old_path, new_path, error.what());
  }
}

}  // namespace profmill
