#include "io/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

/// Uses read, not mmap: a mapped file that shrinks would crash the process.
class FileProducer : public Producer {
 public:
  explicit FileProducer(const std::string& path)
      : path_(path),
        file_(path == standard_stream ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status{};
    if (file_.get() < 0 || fstat(file_.get(), &status) != 0) {
      fail("cannot open it: {}", system_error_text(path_));
    }
    if (S_ISREG(status.st_mode)) {
      size_ = static_cast<uint64_t>(
          std::max<off_t>(0, status.st_size - lseek(file_.get(), 0, SEEK_CUR)));
    }
  }

  size_t read(char* to, size_t size) override {
    const ssize_t result = TEMP_FAILURE_RETRY(::read(file_.get(), to, size));
    if (result < 0) fail("cannot read it: {}", system_error_text(path_));
    if (result == 0 && offset_ < size_) {
      fail("offset {}: the file shrank from {} bytes while it was read", offset_, size_);
    }
    offset_ += static_cast<size_t>(result);
    return static_cast<size_t>(result);
  }

  uint64_t size_hint() const override { return size_; }

 private:
  std::string path_;
  Descriptor file_;
  uint64_t size_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string system_error_text(std::string_view path, int error) {
  std::string text = std::generic_category().message(error);
  if (error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS)
    fail<MachineFailure>("{}: the machine has run short: {}", path, text);
  return text;
}

std::unique_ptr<Producer> open_producer(const std::string& path) {
  return std::make_unique<FileProducer>(path);
}

Buffer read_file(const std::string& path) try {
  return open_file(path).take_all();
} catch (const Error& error) {
  fail("{}: {}", path, error.what());
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool sync_to_disk(const Descriptor& file) {
  // Some file systems cannot sync at all, which is no failure to write.
  return fsync(file.get()) == 0 || errno == EINVAL;
}

// Not std::filesystem, whose iterator ends the process if it runs out of memory.
std::vector<FolderEntry> list_folder(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  std::vector<FolderEntry> entries;
  while (folder) {
    errno = 0;
    const dirent* const entry = readdir(folder.get());
    if (entry == nullptr) break;
    if (const std::string_view name = entry->d_name; name != "." && name != "..")
      entries.push_back(
          {std::string(name), entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN});
  }
  if (errno != 0) fail("cannot list it: {}", system_error_text(path));
  return entries;
}

bool exists(const std::string& path) {
  return access(path.c_str(), F_OK) == 0;
}

std::vector<ListLine> read_list(const std::string& path) try {
  const Buffer bytes = open_file(path).take_all();
  std::string_view text = bytes.view();
  refuse_utf16(text);
  std::vector<ListLine> lines;
  for (size_t number = 1; !text.empty(); ++number) {
    // Each of several lists that were joined may start with the mark.
    consume(text, byte_order_mark);
    const std::string_view line =
        trim(take_while(text, [](char c) { return c != '\n' && c != '\r'; }));
    if (!consume(text, "\r\n") && !text.empty()) text.remove_prefix(1);
    if (line.find('\0') != std::string_view::npos) fail("line {}: a NUL byte in text", number);
    if (!line.empty() && !line.starts_with('#')) lines.push_back({number, std::string(line)});
  }
  return lines;
} catch (const Error& error) {
  fail("{}: {}", path, error.what());
}

void refuse_utf16(std::string_view start) {
  const auto ascii_at = [&](size_t i) {
    return start[i] != 0 && start[i + 2] != 0 && start[1 - i] == 0 && start[3 - i] == 0;
  };
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
      (start.size() >= 4 && (ascii_at(0) || ascii_at(1)))) {
    fail("line 1: the text is UTF-16; save it as UTF-8");
  }
}

}  // namespace profmill::io
