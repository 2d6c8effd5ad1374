#include "job/plan/runs.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "gcda/format.h"
#include "io/archives/writer.h"
#include "io/codec.h"
#include "io/file_digest.h"
#include "job/plan/selection.h"
#include "profmill/error.h"

namespace profmill {
namespace {

using Inputs = std::vector<PlannedInput>;

/// The path of the folder or archive in which the file was found.
std::string_view container_of(const io::FoundFile& file) {
  const std::string_view path = file.path;
  return path.substr(0, path.size() - std::min(path.size(), file.relative_path.size() + 1));
}

/// `run` for `drops/run.tar.gz`.
std::string_view stem_of_archive(std::string_view path) {
  std::string_view name = io::split_path(path).second;
  if (!io::archive_type_of(name)) return name;
  name = io::without_codec_suffix(name);
  return name.substr(0, name.rfind('.'));
}

/// Some give an AutoFDO profile the same suffix.
bool is_counters(const io::FoundFile& file) try {
  if (file.member || !file.error.empty()) return true;
  return !gcda::is_autofdo(io::decode(io::open_file(file.path)).stream.peek(8));
} catch (const Error&) {
  return true;  // reading the run will say why
}

bool is_part_of_run(const PlannedInput& input) {
  return input.is_chosen() && !input.file.is_pipe && !input.file.contents &&
         !(input.is_named && input.file.unlisted) && is_object_file(input.file.path);
}

/// The `found` are all that lies in the run. Their relative paths are within it.
void fill(PlannedInput& run, std::span<PlannedInput> found, const Selection& selection) {
  std::set<std::string> paths;
  std::vector<io::FoundFile> contents;
  for (PlannedInput& input : found) {
    io::FoundFile& file = input.file;
    if (file.unlisted && input.is_chosen()) run.file.error = file.relative_path + ": " + file.error;
    if (!is_part_of_run(input)) continue;
    file.relative_path.resize(io::without_codec_suffix(file.relative_path).size());
    if (!passes_globs(selection, file)) continue;
    if (!paths.insert(file.relative_path).second)
      run.file.error = file.relative_path + " is there both plain and compressed";
    if (!stays_in_folder(file.relative_path))
      run.file.error = file.relative_path + " has no place within the output folder";
    run.file.size += file.size;
    run.file.plain_size += file.plain_size;
    const bool simply_lies_there =
        !file.member && file.error.empty() &&
        file.place.real_path == io::join_path(run.file.place.real_path, file.relative_path);
    contents.push_back(simply_lies_there ? io::FoundFile{.relative_path = file.relative_path}
                                         : std::move(file));
  }
  if (!contents.empty())
    run.file.contents = std::make_shared<const std::vector<io::FoundFile>>(std::move(contents));
  if (paths.empty() && run.file.error.empty()) run.left_out = "none of its object files is chosen";
}

/// Most runs have the same files, and one list does for all of them.
void share_contents(io::FoundFile& run, const io::FoundFile& earlier) {
  const auto is_same = [](const io::FoundFile& a, const io::FoundFile& b) {
    return a.path == b.path && a.relative_path == b.relative_path && !a.member;
  };
  if (run.contents && earlier.contents &&
      std::ranges::equal(*run.contents, *earlier.contents, is_same))
    run.contents = earlier.contents;
}

/// Removes the first `size` characters from the relative paths.
void descend(std::span<PlannedInput> found, size_t size) {
  for (PlannedInput& input : found) input.file.relative_path.erase(0, size);
}

/// Calls `visit` for each stretch of neighbours that have the same key.
template <class Key, class Visit>
void for_each_stretch(std::span<PlannedInput> inputs, const Key& key, const Visit& visit) {
  while (!inputs.empty()) {
    const auto end = std::ranges::find_if(
        inputs, [&](const PlannedInput& input) { return key(input) != key(inputs.front()); });
    const std::span stretch(inputs.begin(), end);
    inputs = inputs.subspan(stretch.size());
    visit(stretch);
  }
}

/// Empty for a file that lies directly in its folder or archive.
std::string_view subfolder_of(const PlannedInput& input) {
  const std::string_view path = input.file.relative_path;
  const size_t slash = path.find('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

class RunFinder {
 public:
  explicit RunFinder(Plan& plan) : plan_(plan) {}

  /// Looks at the inputs from `first` on. Those must be all of a run or none of it.
  void gather(bool of_members, size_t first = 0) {
    const std::span inputs = std::span(plan_.inputs).subspan(first);
    if (!has_runs(inputs, of_members)) return;
    if (first > 0) earlier_ = plan_.inputs[first - 1].file;
    for_each_stretch(
        inputs,
        [&](const PlannedInput& input) {
          return std::pair(input.root, input.file.member ? container_of(input.file) : "");
        },
        [&](std::span<PlannedInput> found) {
          if (found.front().file.member.has_value() != of_members) return keep(found);
          of_members ? take_archive(found) : take_root(found);
        });
    plan_.inputs.resize(first);
    std::ranges::move(result_, std::back_inserter(plan_.inputs));
  }

 private:
  bool has_runs(std::span<const PlannedInput> inputs, bool of_members) const {
    const Reading& reading = plan_.job().reading;
    if (!plan_.request.merges_inputs || !reading.profiled_binaries.empty() ||
        reading.kind.value_or(ProfileKind::gcda) != ProfileKind::gcda)
      return false;
    const auto first = std::ranges::find_if(inputs, [&](const PlannedInput& input) {
      return input.file.member.has_value() == of_members &&
             (input.file.contents || (is_part_of_run(input) && could_be_chosen(input.file)));
    });
    return first != inputs.end() && (first->file.contents || is_counters(first->file));
  }

  /// Where its run starts is not known yet, so each tail of the path is tried.
  bool could_be_chosen(io::FoundFile file) const {
    for (std::string& path = file.relative_path; !passes_globs(plan_.job().selection, file);) {
      const size_t slash = path.find('/');
      if (slash == std::string::npos) return false;
      path.erase(0, slash + 1);
    }
    return true;
  }

  void keep(std::span<PlannedInput> inputs) {
    std::ranges::move(inputs, std::back_inserter(result_));
  }

  void take_root(std::span<PlannedInput> found) {
    const size_t root = found.front().root;
    const PlannedPath& given = plan_.named.roots[root];
    const std::string_view name = io::split_path(given.place.real_path).second;
    const io::FoundFile whole{
        .path = given.path, .relative_path = std::string(name), .place = given.place};
    if (found.front().is_named || !plan_.job().selection.each_subfolder)
      return take(whole, found, true);
    take_subfolders(whole, found);
  }

  void take_archive(std::span<PlannedInput> found) {
    const io::FoundFile& first = found.front().file;
    const std::string path(container_of(first));
    const std::string stem(stem_of_archive(path));
    const std::string& given = plan_.given(found.front()).path;
    const bool is_named = path == given;
    // Its output is named after its place within the folder that was given.
    const std::string_view within =
        std::string_view(path).substr(is_named ? path.size() : given.size());
    const std::string_view above =
        io::split_path(within.substr(within.starts_with('/') ? 1 : 0)).first;
    io::FoundFile whole{.path = path,
                        .relative_path = io::join_path(above, stem),
                        .place = first.place,
                        .is_behind_link = !is_named && places_.find(path).is_link,
                        .member = io::Member()};
    if (std::ranges::none_of(found, is_part_of_run)) return keep(found);
    // `tar -cf a.tar a` has packed the folder a.
    const bool has_own_folder = std::ranges::all_of(
        found, [&](const PlannedInput& input) { return subfolder_of(input) == stem; });
    if (has_own_folder) descend(found, stem.size() + 1);
    if (!is_named || !plan_.job().selection.each_subfolder) return take(whole, found, is_named);
    if (has_own_folder) whole.path = io::join_path(path, stem);
    take_subfolders(whole, found);
  }

  void take_subfolders(const io::FoundFile& whole, std::span<PlannedInput> found) {
    for_each_stretch(found, subfolder_of, [&](std::span<PlannedInput> inside) {
      const std::string name(subfolder_of(inside.front()));
      if (name.empty()) return keep_strays(inside);
      if (std::ranges::none_of(inside, is_part_of_run)) return keep(inside);
      io::FoundFile folder{.path = io::join_path(whole.path, name), .relative_path = name};
      if (const std::optional<io::Member>& member = inside.front().file.member) {
        // A link to another subfolder leads to the same rest of the path.
        const size_t rest = inside.front().file.relative_path.size() - name.size();
        const auto folder_of = [&](const std::string& path) {
          return path.substr(0, path.size() - std::min(rest, path.size()));
        };
        folder.place = whole.place;
        folder.member = {.path = folder_of(member->path), .target = folder_of(member->target)};
        folder.is_behind_link = std::ranges::all_of(
            inside, [](const PlannedInput& input) { return input.file.is_behind_link; });
      } else {
        folder.place = places_.find(folder.path);
        folder.is_behind_link = folder.place.is_link;
      }
      take(folder, inside, false, name.size() + 1);
    });
  }

  /// Archives and streams beside the subfolders are inputs too. Other files are passed over, as
  /// within a run.
  void keep_strays(std::span<PlannedInput> strays) {
    for (PlannedInput& input : strays) {
      if (is_part_of_run(input)) {
        input.file.error = "it lies in no subfolder, and --each-subfolder makes runs only of those";
      } else {
        input.is_beside_runs = true;
      }
    }
    keep(strays);
  }

  void take(io::FoundFile folder, std::span<PlannedInput> found, bool is_named, size_t depth = 0) {
    if (std::ranges::none_of(found, is_part_of_run)) return keep(found);
    for (const PlannedInput& input : found) {
      if (input.is_result) result_.push_back(input);
    }
    descend(found, depth);
    PlannedInput run{.file = std::move(folder),
                     .root = found.front().root,
                     .is_named = is_named,
                     .source = found.front().source};
    fill(run, found, plan_.job().selection);
    share_contents(run.file, earlier_);
    earlier_ = result_.emplace_back(std::move(run)).file;
  }

  Plan& plan_;
  io::PlaceFinder places_;
  Inputs result_;
  io::FoundFile earlier_;
};

}  // namespace

bool is_object_file(std::string_view path) {
  return io::without_codec_suffix(path).ends_with(gcda::suffix);
}

bool holds_runs(const io::FoundFile& file) {
  return file.contents || gcda::is_stream(file.start);
}

bool reads_runs(const Plan& plan) {
  return std::ranges::any_of(plan.inputs, [](const PlannedInput& input) {
    return input.is_chosen() && holds_runs(input.file);
  });
}

void gather_runs_in_folders(Plan& plan, size_t first) {
  RunFinder(plan).gather(false, first);
}

void gather_runs_in_archives(Plan& plan) {
  RunFinder(plan).gather(true);
}

std::optional<io::FoundFile> find_run(const std::string& path) {
  io::PlaceFinder places;
  const io::Place place = places.find(path);
  if (path == io::standard_stream ||
      (place.type != io::Place::Type::folder && !is_object_file(path)))
    return std::nullopt;
  Inputs found;
  for (io::FoundFile& file : io::find_files(path, place, places).files) {
    const bool is_named = file.path == path;
    found.push_back({.file = std::move(file), .is_named = is_named});
  }
  const auto first = std::ranges::find_if(found, is_part_of_run);
  if (first == found.end() || !is_counters(first->file)) return std::nullopt;
  PlannedInput run{.file = {.path = path, .place = place}};
  fill(run, found, Selection());
  return std::move(run.file);
}

std::optional<std::string> digest_of_profile(const std::string& path) {
  const io::Place::Type type = io::PlaceFinder().find(path).type;
  if (type == io::Place::Type::folder) return io::digest_of_folder(path, gcda::suffix);
  if (type == io::Place::Type::file) return io::digest_of_file(path);
  return std::nullopt;
}

}  // namespace profmill
