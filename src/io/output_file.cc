#include "io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

namespace fs = std::filesystem;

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
    const int temporary = temporary_.emplace(follow_links(path_)).descriptor();
    // A descriptor of its own, so that closing it reports late errors while the lock is still held.
    if (temporary >= 0) file_ = Descriptor(fcntl(temporary, F_DUPFD_CLOEXEC, 0));
    // File systems without permissions refuse this, and then there is nothing to keep.
    if (exists && file_.get() >= 0) fchmod(file_.get(), old.st_mode & ACCESSPERMS);
  }
  if (file_.get() < 0) fail_to("create");
}

void OutputFile::write(std::string_view bytes) {
  if (!write_all(file_, bytes)) fail_to("write");
}

void OutputFile::write_header_last(size_t header_size, const WriteBody& write_body) {
  if (!is_regular()) return Sink::write_header_last(header_size, write_body);
  write(std::string(header_size, '\0'));
  const Buffer header = write_body(*this);
  if (lseek(file_.get(), 0, SEEK_SET) != 0) fail_to("write");
  write(header.view());
}

void OutputFile::commit() {
  if (close(file_.release()) != 0) fail_to("write");
  if (temporary_ && !temporary_->replace_target()) fail_to("replace");
}

void OutputFile::fail_to(std::string_view action) const {
  const std::string cause = system_error_text();
  fail("{}: cannot {} it: {}", path_ == standard_stream ? "standard output" : path_, action, cause);
}

void create_parent_folders(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  std::error_code error;
  if (!parent.empty()) fs::create_directories(parent, error);
  if (error) fail("{}: cannot create the folder: {}", parent.native(), error.message());
}

bool is_terminal(const std::string& path) {
  const std::optional<int> descriptor = descriptor_named(path);
  return descriptor && isatty(*descriptor) != 0;
}

}  // namespace profmill::io
