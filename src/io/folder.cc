#include "io/folder.h"

#include <algorithm>
#include <utility>

#include "io/file_digest.h"
#include "profmill/error.h"
#include "util/digest.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

class Walk {
 public:
  Walk(PlaceFinder& places, const std::function<void(Listing)>& take_subfolder)
      : places_(places), take_subfolder_(take_subfolder) {}

  Listing run(FoundFile root) && {
    visit(std::move(root));
    return sorted(std::move(listing_));
  }

 private:
  static Listing sorted(Listing listing) {
    std::ranges::sort(listing.files, {}, &FoundFile::path);
    std::ranges::sort(listing.folders, {}, &FoundFile::path);
    return listing;
  }

  void visit_apart(FoundFile subfolder) {
    Listing rest = std::exchange(listing_, {});
    visit(std::move(subfolder));
    take_subfolder_(sorted(std::exchange(listing_, std::move(rest))));
  }

  void visit(FoundFile file) {
    const bool is_root = file.relative_path.empty();
    switch (file.place.type) {
      case Place::Type::missing:
        file.error = "cannot open it: " + system_error_text(file.path, file.place.error);
        file.unlisted = is_root;
        break;
      case Place::Type::folder:
        file.error = visit_folder(file);
        if (file.error.empty()) return;
        file.unlisted = true;
        break;
      case Place::Type::file:
        file.size = file.plain_size = file.place.size;
        break;
      case Place::Type::other:
        // Nobody may be writing to a pipe that merely lies in a folder, and opening it would hang.
        file.is_pipe = is_root;
        if (!is_root) file.error = "it is not a regular file";
        break;
    }
    if (is_root) file.relative_path = split_path(file.path).second;
    listing_.files.push_back(std::move(file));
  }

  /// Returns what went wrong, if anything.
  std::string visit_folder(const FoundFile& folder) {
    if (std::ranges::count(ancestors_, folder.place.identity) > 0)
      return "symbolic links form a loop here";
    std::vector<FolderEntry> entries;
    try {
      entries = list_folder(folder.path);
    } catch (const Error& error) {
      return error.what();
    }
    ancestors_.push_back(folder.place.identity);
    listing_.folders.push_back(folder);
    for (const FolderEntry& entry : entries) {
      if (is_bookkeeping(entry.name)) continue;
      FoundFile file;
      file.path = join_path(folder.path, entry.name);
      file.relative_path = join_path(folder.relative_path, entry.name);
      file.place = places_.find(file.path);
      file.is_behind_link = folder.is_behind_link || file.place.is_link;
      const bool is_apart =
          take_subfolder_ && ancestors_.size() == 1 && file.place.type == Place::Type::folder;
      is_apart ? visit_apart(std::move(file)) : visit(std::move(file));
    }
    ancestors_.pop_back();
    return "";
  }

  PlaceFinder& places_;
  const std::function<void(Listing)>& take_subfolder_;
  Listing listing_;
  std::vector<std::optional<FileIdentity>> ancestors_;
};

}  // namespace

bool is_bookkeeping(std::string_view relative_path) {
  while (!relative_path.empty()) {
    const std::string_view name = take_until(relative_path, "/");
    if (name.starts_with(".profmill") || name.starts_with("._") || name == ".DS_Store") return true;
  }
  return false;
}

std::vector<FoundFile> FoundFile::files() const {
  std::vector<FoundFile> all = contents ? *contents : std::vector<FoundFile>();
  for (FoundFile& file : all) {
    if (!file.path.empty()) continue;
    file.path = join_path(path, file.relative_path);
    file.place = {join_path(place.real_path, file.relative_path), Place::Type::file};
  }
  return all;
}

Listing find_files(const std::string& path, const Place& place, PlaceFinder& places,
                   const std::function<void(Listing)>& take_subfolder) {
  if (path == standard_stream)
    return {.files = {{.path = path, .relative_path = path, .is_pipe = true}}};
  return Walk(places, take_subfolder).run({.path = path, .place = place});
}

std::vector<FoundFile> files_with_suffix(const std::string& path, std::string_view suffix) {
  PlaceFinder places;
  const Place place = places.find(path);
  if (place.type != Place::Type::folder) return {};
  std::vector<FoundFile> files = find_files(path, place, places).files;
  std::erase_if(files, [&](const FoundFile& file) { return !file.path.ends_with(suffix); });
  return files;
}

std::string digest_of_files(const std::map<std::string, std::string>& digests) {
  Digest digest;
  for (const auto& [path, of_file] : digests) digest.add(path, of_file);
  return digest.hex();
}

std::string digest_of_folder(const std::string& path, std::string_view suffix) {
  std::map<std::string, std::string> digests;
  for (const FoundFile& file : files_with_suffix(path, suffix))
    digests[file.relative_path] = file.error.empty() ? digest_of_file(file.path) : file.error;
  return digest_of_files(digests);
}

}  // namespace profmill::io
