#include "io/output_file.h"
#include "job/destination.h"
#include "job/plan/planning.h"
#include "job/state/batch_state.h"

namespace profmill {

bool EarlierOutputs::contains(const Plan& plan, const io::Place& place) {
  if (place.type != io::Place::Type::file) return false;
  if (io::is_marked_as_output(place.real_path)) return true;
  const std::optional<Batch>& batch = plan.job().batch;
  if (!batch) return false;
  const auto [listed, is_new] = listed_.try_emplace(batch->folder);
  if (is_new) {
    io::PlaceFinder places;
    for (const StoredResult& result : written_outputs(*batch)) {
      if (result.replaced_input()) continue;
      const std::string path = io::join_path(batch->folder, result.file);
      listed->second.insert(places.find(path).real_path);
      if (!result.imports.empty()) listed->second.insert(places.find(imports_path(path)).real_path);
    }
  }
  // An output may be a folder.
  for (std::string_view path = place.real_path; path.size() > 1;
       path = io::split_path(path).first) {
    if (listed->second.contains(std::string(path))) return true;
  }
  return false;
}

}  // namespace profmill
