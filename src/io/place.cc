#include "io/place.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace profmill::io {
namespace {

/// As many as Linux follows.
constexpr int most_links = 40;

void describe(const struct stat& status, Place& place) {
  place.type = Place::Type::other;
  if (S_ISDIR(status.st_mode)) place.type = Place::Type::folder;
  if (S_ISREG(status.st_mode)) {
    place.type = Place::Type::file;
    place.size = static_cast<uint64_t>(status.st_size);
    place.has_hard_links = status.st_nlink > 1;
  }
  place.identity = {status.st_dev, status.st_ino};
}

}  // namespace

bool Place::is_inside(const Place& folder) const {
  if (folder.real_path.empty()) return false;  // standard input
  const size_t slash = folder.real_path == "/" ? 0 : folder.real_path.size();
  return real_path.size() > slash + 1 && real_path[slash] == '/' &&
         real_path.starts_with(folder.real_path);
}

Place PlaceFinder::find(std::string_view path) {
  int links_left = most_links;
  return resolve(path, links_left);
}

const Place& PlaceFinder::resolve_folder(const std::string& path, int& links_left) {
  if (const auto known = folders_.find(path); known != folders_.end()) return known->second;
  Place place = path.empty() || path == "/"
                    ? Place{.real_path = path.empty() ? std::filesystem::current_path() : "/",
                            .type = Place::Type::folder}
                    : resolve(path, links_left);
  return folders_.emplace(path, std::move(place)).first->second;
}

Place PlaceFinder::resolve(std::string_view path, int& links_left) {
  const auto [folder_path, name] = split_path(path);
  const Place& folder = resolve_folder(std::string(folder_path), links_left);
  Place place{.real_path = folder.real_path};
  if (name == "..") {
    place.real_path = split_path(folder.real_path).first;
  } else if (!name.empty() && name != ".") {
    place.real_path = join_path(folder.real_path, name);
  }
  if (folder.type == Place::Type::missing && name != "..") {
    place.error = folder.error;
    return place;
  }

  // The path is used as spelled, since the folders above the current one may be closed to this
  // user. But `new/../a` leads to `a` as soon as a job has created `new`.
  const bool passes_missing_folder =
      path.find("..") != std::string_view::npos &&
      access(std::string(folder_path).append("/.").c_str(), F_OK) != 0;
  const std::string usable = passes_missing_folder ? place.real_path : std::string(path);
  struct stat status{};
  place.error = lstat(usable.c_str(), &status) == 0 ? 0 : errno;
  place.is_link = place.error == 0 && S_ISLNK(status.st_mode);
  if (place.is_link) {
    std::error_code gone;
    const std::filesystem::path target = std::filesystem::read_symlink(usable, gone);
    if (!gone && links_left-- > 0)
      place.real_path = resolve((split_path(usable).first / target).native(), links_left).real_path;
    // The links in /proc lead to open files, whatever their text says.
    place.error = stat(usable.c_str(), &status) == 0 ? 0 : errno;
  }
  if (place.error == 0) describe(status, place);
  return place;
}

std::pair<std::string_view, std::string_view> split_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {"", path};
  return {path.substr(0, std::max<size_t>(slash, 1)), path.substr(slash + 1)};
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !path.ends_with('/') && !name.empty()) path += '/';
  return path.append(name);
}

}  // namespace profmill::io
