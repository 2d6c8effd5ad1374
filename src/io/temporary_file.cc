#include "io/temporary_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <set>
#include <shared_mutex>

#include <fmt/format.h>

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

  void add(const std::string& path) {
    const std::scoped_lock lock(mutex);
    paths.insert(path);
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

void remove_if_abandoned(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (file.get() >= 0 && flock(file.get(), LOCK_EX | LOCK_NB) == 0 && claim(file, path))
    unlink(path.c_str());
}

}  // namespace

TemporaryFile::TemporaryFile(fs::path target) : target_(std::move(target)) {
  Digest name;
  name.add(target_.filename().native());
  const std::shared_lock lock(registry().changing);
  for (unsigned attempt = 0;; ++attempt) {
    const std::string path =
        target_.parent_path() / fmt::format("{}{:.16}-{}{}", prefix, name.hex(), attempt, suffix);
    const auto create = [&] {
      return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    };
    Descriptor file = create();
    if (file.get() < 0 && errno == EEXIST) {
      remove_if_abandoned(path);
      file = create();
    }
    if (file.get() < 0 && errno != EEXIST) return;
    if (file.get() < 0 || !claim(file, path)) continue;
    file_ = std::move(file);
    path_ = path;
    registry().add(path_);
    return;
  }
}

TemporaryFile::~TemporaryFile() {
  if (path_.empty()) return;
  const std::shared_lock lock(registry().changing);
  unlink(path_.c_str());
  registry().forget(path_);
}

bool TemporaryFile::replace_target() {
  const std::shared_lock lock(registry().changing);
  if (std::rename(path_.c_str(), target_.c_str()) != 0) return false;
  registry().forget(std::exchange(path_, {}));
  return true;
}

void remove_abandoned_temporaries(const fs::path& folder) {
  std::error_code unreadable;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, unreadable),
       end;
       entry != end; entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(prefix) && name.ends_with(suffix)) remove_if_abandoned(entry->path());
  }
}

void abandon_temporaries() {
  registry().changing.lock();
  for (const std::string& path : registry().paths) unlink(path.c_str());
}

}  // namespace profmill::io
