#include "io/file_range.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "util/fail.h"

namespace profmill::io {
namespace {

class RangeProducer : public Producer {
 public:
  explicit RangeProducer(FileRange range) : range_(std::move(range)) {}

  size_t read(char* to, size_t size) override {
    size = std::min(size, range_.size - done_);
    if (size == 0) return 0;
    const ssize_t result = TEMP_FAILURE_RETRY(
        pread(range_.file->get(), to, size, static_cast<off_t>(range_.offset + done_)));
    if (result < 0) fail("cannot read it: {}", system_error_text("an archive"));
    if (result == 0) fail("offset {}: the file shrank while it was read", range_.offset + done_);
    done_ += static_cast<size_t>(result);
    return static_cast<size_t>(result);
  }

  uint64_t size_hint() const override { return range_.size; }

 private:
  FileRange range_;
  uint64_t done_ = 0;
};

}  // namespace

FileRange FileRange::slice(uint64_t start, uint64_t length) const {
  if (start > size || length > size - start)
    fail("offset {}: the file is cut short or damaged: {} bytes are expected", start, length);
  return {file, offset + start, length};
}

InputStream FileRange::open() const {
  return InputStream(std::make_unique<RangeProducer>(*this));
}

FileRange ReopenedFile::open() {
  if (kept_.file) return kept_;
  std::shared_ptr<const Descriptor> file = still_open_.lock();
  if (!file) file = std::make_shared<Descriptor>(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file->get() < 0 || fstat(file->get(), &status) != 0)
    fail("cannot open it: {}", system_error_text(path_));
  const Stamp now{status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  if (stamp_.value_or(now) != now) fail("the archive changed while it was read");
  stamp_ = now;
  still_open_ = file;
  return {std::move(file), 0, static_cast<uint64_t>(status.st_size)};
}

}  // namespace profmill::io
