#include "io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

namespace fs = std::filesystem;

/// The temporary files that exist. Workers share `changing` while they make or rename one, so that
/// `abandon_outputs` never sees half of such a step.
struct Temporaries {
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

Temporaries& temporaries() {
  static Temporaries instance;
  return instance;
}

/// The open descriptor that `path` names. Going through it keeps a shell's `>>` appending.
std::optional<int> descriptor_named(std::string_view path) {
  if (path == standard_stream || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (consume(path, "/dev/fd/") || consume(path, "/proc/self/fd/")) return parse_number<int>(path);
  return std::nullopt;
}

/// The file behind any symbolic links, existing or not, so that the links stay in place.
fs::path follow_links(fs::path path) {
  for (std::error_code not_a_link;;) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (const std::optional<int> descriptor = descriptor_named(path_)) {
    file_ = Descriptor(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (exists || errno == ENOENT) {
    target_ = follow_links(path_);
    create_temporary();
    // File systems without permissions refuse this, and then there is nothing to keep.
    if (exists && file_.get() >= 0) fchmod(file_.get(), old.st_mode & ACCESSPERMS);
  }
  if (file_.get() < 0) fail_to("create");
}

OutputFile::~OutputFile() {
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  temporaries().forget(temporary_);
}

void OutputFile::create_temporary() {
  static std::atomic<uint64_t> serial = 0;
  const std::shared_lock lock(temporaries().changing);
  do {
    const fs::path path =
        target_.parent_path() / fmt::format(".profmill-{}-{}.tmp", getpid(), serial++);
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    if (file_.get() < 0) continue;
    temporary_ = path;
    temporaries().add(temporary_);
    return;
  } while (errno == EEXIST);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
    if (written < 0) fail_to("write");
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void OutputFile::commit() {
  if (close(file_.release()) != 0) fail_to("write");
  if (temporary_.empty()) return;
  const std::shared_lock lock(temporaries().changing);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("replace");
  temporaries().forget(std::exchange(temporary_, {}));
}

void OutputFile::fail_to(std::string_view action) const {
  const std::string cause = system_error_text();
  fail("{}: cannot {} it: {}", path_ == standard_stream ? "standard output" : path_, action, cause);
}

void abandon_outputs() {
  temporaries().changing.lock();
  const std::scoped_lock lock(temporaries().mutex);
  for (const std::string& path : temporaries().paths) unlink(path.c_str());
}

bool is_terminal(const std::string& path) {
  const std::optional<int> descriptor = descriptor_named(path);
  return descriptor && isatty(*descriptor) != 0;
}

}  // namespace profmill::io
