#include "io/temporary_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include "io/place.h"
#include "profmill/error.h"
#include "util/digest.h"

namespace profmill::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = ".profmill-";
constexpr std::string_view suffix = ".tmp";

/// The temporary files that exist. Workers share `changing` while they make or rename one, so that
/// `abandon_temporaries` never sees half of such a step.
struct Registry {
  std::shared_mutex changing;
  std::mutex mutex;
  std::set<std::string> paths;

  void add(std::set<std::string>& more) {
    const std::scoped_lock lock(mutex);
    paths.merge(more);
  }
  void forget(const std::string& path) {
    const std::scoped_lock lock(mutex);
    paths.erase(path);
  }
};

Registry& registry() {
  static Registry instance;
  return instance;
}

/// Whether we now hold the lock on `file`, and it is still what `path` names. Only the holder may
/// remove or rename it.
bool claim(const Descriptor& file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return (flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
         fstat(file.get(), &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

std::string folder_of(const std::string& path) {
  return path + ".d";
}

/// The file goes last, since it is how the folder is found.
void remove_with_folder(const std::string& path) {
  std::error_code mostly_missing;
  fs::remove_all(folder_of(path), mostly_missing);
  unlink(path.c_str());
}

void remove_if_abandoned(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (file.get() >= 0 && flock(file.get(), LOCK_EX | LOCK_NB) == 0 && claim(file, path))
    remove_with_folder(path);
}

}  // namespace

TemporaryFile::TemporaryFile(fs::path target) : target_(std::move(target)) {
  Digest name;
  name.add(target_.filename().native());
  const auto lock = delay_abandoning();
  for (unsigned attempt = 0;; ++attempt) {
    std::string path =
        target_.parent_path() / fmt::format("{}{:.16}-{}{}", prefix, name.hex(), attempt, suffix);
    // Made ahead, so that a lack of memory cannot leave a file that nobody knows of.
    std::set<std::string> entry = {path};
    const auto create = [&] {
      return Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    };
    Descriptor file = create();
    if (file.get() < 0 && errno == EEXIST) {
      remove_if_abandoned(path);
      file = create();
    }
    if (file.get() < 0 && errno != EEXIST) return;
    if (file.get() < 0 || !claim(file, path)) continue;
    file_ = std::move(file);
    path_ = std::move(path);
    registry().add(entry);
    return;
  }
}

TemporaryFile::~TemporaryFile() {
  if (path_.empty()) return;
  const auto lock = delay_abandoning();
  has_folder_ ? remove_with_folder(path_) : static_cast<void>(unlink(path_.c_str()));
  registry().forget(path_);
}

std::string TemporaryFile::folder() {
  has_folder_ = true;
  return folder_of(path_);
}

bool TemporaryFile::replace_target() {
  const auto lock = delay_abandoning();
  if (std::rename(path_.c_str(), target_.c_str()) != 0) return false;
  registry().forget(std::exchange(path_, {}));
  return true;
}

void remove_abandoned_temporaries(const std::string& folder) try {
  for (const auto& [name, may_be_folder] : list_folder(folder)) {
    const std::string path = join_path(folder, name);
    struct stat status{};
    if (name.starts_with(prefix) && name.ends_with(suffix)) remove_if_abandoned(path);
    if (may_be_folder && lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode))
      remove_abandoned_temporaries(path);
  }
} catch (const Error&) {
  return;  // profmill has not written to a folder that it cannot list
}

std::shared_lock<std::shared_mutex> delay_abandoning() {
  return std::shared_lock(registry().changing);
}

void abandon_temporaries() {
  registry().changing.lock();
  for (const std::string& path : registry().paths) remove_with_folder(path);
}

}  // namespace profmill::io
