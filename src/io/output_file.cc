#include "io/output_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "util/digest.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* output_mark = "user.profmill.output";

/// The file behind any symbolic links, existing or not, so that the links stay in place.
fs::path follow_links(fs::path path) {
  for (std::error_code not_a_link;;) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
}

}  // namespace

/// Each call may be refused: only root can give a file away, only a member can choose its group,
/// and some file systems have no permissions. The file then keeps what it was created with.
void take_owner_and_mode(const Descriptor& file, const struct stat& old) {
  constexpr auto same_user = static_cast<uid_t>(-1);
  for (const uid_t user : {old.st_uid, same_user}) {
    if (fchown(file.get(), user, old.st_gid) == 0) break;
  }
  fchmod(file.get(), old.st_mode & ACCESSPERMS);
}

void mark_as_output(const Descriptor& file) {
  fsetxattr(file.get(), output_mark, "", 0, 0);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  // Going through the descriptor keeps a shell's `>>` appending.
  if (const std::optional<int> descriptor = descriptor_named(path_)) {
    file_ = Descriptor(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (exists || errno == ENOENT) {
    is_regular_ = true;
    replaces_ = exists;
    create_temporary();
  }
  if (file_.get() < 0) fail_to("create");
}

void OutputFile::create_temporary() {
  const int temporary = temporary_.emplace(follow_links(path_)).descriptor();
  if (temporary >= 0) {
    file_ = Descriptor(fcntl(temporary, F_DUPFD_CLOEXEC, 0));
    // Now, so that nobody whom the old file kept out can open the new one.
    if (struct stat old{}; replaces_ && file_.get() >= 0 && stat(path_.c_str(), &old) == 0)
      take_owner_and_mode(file_, old);
  } else if (can_overwrite(errno)) {
    temporary_.reset();
    file_ = Descriptor(memfd_create("profmill", MFD_CLOEXEC));
  }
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

void OutputFile::mark_as_output() {
  if (is_regular()) io::mark_as_output(file_);
}

std::string OutputFile::digest() const {
  Digest digest;
  for_each_piece([&](std::string_view piece) { digest.add_bytes(piece); });
  return digest.hex();
}

void OutputFile::finish() {
  if (std::exchange(is_finished_, true)) return;
  if (replaces_ && !sync_to_disk(file_)) fail_to("write");
  // A network file system reports a failed write when any descriptor of the file is closed. The
  // others stay open, since they hold the lock.
  if (close(is_regular() ? fcntl(file_.get(), F_DUPFD_CLOEXEC, 0) : file_.release()) != 0)
    fail_to("write");
}

void OutputFile::commit() {
  finish();
  if (!is_regular() || (temporary_ && temporary_->replace_target())) return;
  if (temporary_ && !can_overwrite(errno)) fail_to("replace");
  overwrite();
}

/// A file with hard links is never overwritten, since its other names may be inputs. Keeps errno.
bool OutputFile::can_overwrite(int why_not_replaced) const {
  struct stat old{};
  const bool can = (why_not_replaced == EACCES || why_not_replaced == EPERM ||
                    why_not_replaced == EROFS || why_not_replaced == EBUSY) &&
                   stat(path_.c_str(), &old) == 0 && old.st_nlink == 1 &&
                   faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0;
  errno = why_not_replaced;
  return can;
}

void OutputFile::overwrite() {
  const Descriptor target(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  const off_t size = lseek(file_.get(), 0, SEEK_END);
  if (target.get() < 0 || size < 0) fail_to("write");
  // Claiming the room first lets a full disk stop us while the old content is still whole.
  if (size > 0 && fallocate(target.get(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
    fail_to("write");
  const auto no_signal_stops_this = delay_abandoning();
  for_each_piece([&](std::string_view piece) {
    if (!write_all(target, piece)) fail_to("write");
  });
  if (ftruncate(target.get(), size) != 0 || !sync_to_disk(target)) fail_to("write");
}

void OutputFile::for_each_piece(const std::function<void(std::string_view)>& visit) const {
  constexpr size_t cache_sized = InputStream::cache_sized;
  Buffer buffer;
  char* const piece = buffer.spare(cache_sized);
  for (off_t offset = 0;;) {
    const ssize_t size = TEMP_FAILURE_RETRY(pread(file_.get(), piece, cache_sized, offset));
    if (size < 0) fail_to("write");
    if (size == 0) return;
    visit({piece, static_cast<size_t>(size)});
    offset += size;
  }
}

void OutputFile::fail_to(std::string_view action) const {
  const int error = errno;
  const std::string shown = path_ == standard_stream ? "standard output" : path_;
  const std::string message =
      fmt::format("{}: cannot {} it: {}", shown, action, system_error_text(shown, error));
  if (error == EPIPE) throw ClosedPipe(message);
  throw Error(message);
}

bool is_marked_as_output(const std::string& path) {
  return getxattr(path.c_str(), output_mark, nullptr, 0) >= 0;
}

bool can_be_marked(const std::string& path) {
  return is_marked_as_output(path) || errno != ENOTSUP;
}

void create_parent_folders(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  std::error_code error;
  if (!parent.empty()) fs::create_directories(parent, error);
  if (error) fail("{}: cannot create the folder: {}", parent.native(), error.message());
}

std::optional<int> descriptor_named(std::string_view path) {
  if (path == standard_stream || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (consume(path, "/dev/fd/") || consume(path, "/proc/self/fd/")) return parse_number<int>(path);
  return std::nullopt;
}

bool is_terminal(const std::string& path) {
  const std::optional<int> descriptor = descriptor_named(path);
  return descriptor && isatty(*descriptor) != 0;
}

}  // namespace profmill::io
