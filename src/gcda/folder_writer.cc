#include <set>

#include "gcda/kind.h"
#include "io/folder.h"
#include "util/fail.h"

namespace profmill::gcda {

void fit_to_format(Profile& profile, const Target& /*target*/, Warnings& warnings) {
  uint64_t values_cut = 0;
  uint64_t full_summaries = 0;
  for (ObjectFile& object : profile.functions) {
    values_cut += cut_sites(object);
    if (std::max(object.summary.runs, object.summary.sum_max) > largest_in_summary)
      ++full_summaries;
  }
  if (values_cut > 0) warnings.push_back({Warning::Kind::sites_cut, {values_cut}});
  if (full_summaries > 0) warnings.push_back({Warning::Kind::summary_overflow, {full_summaries}});
  if (std::ranges::any_of(profile.functions, &ObjectFile::is_rounded))
    warnings.push_back({Warning::Kind::arcs_rounded});
}

void write_folder(const Profile& profile, io::OutputFolder& folder) {
  std::set<std::string_view> paths;
  for (const ObjectFile& object : profile.functions) paths.insert(profile.names->text(object.name));
  for (const io::FoundFile& old : io::files_with_suffix(folder.path(), suffix)) {
    if (paths.contains(old.relative_path)) continue;
    fail(
        "{} is in no input, and would be taken for a part of the result; remove it, or write to "
        "another folder",
        old.path);
  }
  for_each_index(profile.functions.size(), 1, [&](size_t i) {
    const ObjectFile& object = profile.functions[i];
    folder.add(std::string(profile.names->text(object.name)), write_file(object).view());
  });
}

}  // namespace profmill::gcda
