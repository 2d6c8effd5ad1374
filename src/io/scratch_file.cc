#include "io/scratch_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "io/place.h"
#include "io/temporary_file.h"
#include "util/fail.h"

namespace profmill::io {

ScratchFile::ScratchFile() {
  const char* const chosen = secure_getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

void ScratchFile::create() {
  std::string path = join_path(folder_, ".profmill-XXXXXX");
  const auto no_signal_leaves_the_name = delay_abandoning();
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file.get() >= 0) {
    unlink(path.c_str());
    struct statvfs disk{};
    rlimit largest_file{};
    if (fstatvfs(file.get(), &disk) == 0 && getrlimit(RLIMIT_FSIZE, &largest_file) == 0)
      room_ = std::min<uint64_t>(disk.f_bavail * disk.f_frsize / 2, largest_file.rlim_cur);
  } else {
    file = Descriptor(memfd_create("profmill", MFD_CLOEXEC));
  }
  file_ = std::make_shared<Descriptor>(std::move(file));
}

std::optional<FileRange> ScratchFile::try_claim(uint64_t size) {
  std::call_once(is_created_, [this] { create(); });
  uint64_t offset = size_;
  do {
    if (offset >= room_ || size > room_ - offset) return std::nullopt;
  } while (!size_.compare_exchange_weak(offset, offset + size));
  return FileRange{file_, offset, size};
}

bool ScratchFile::try_write(const FileRange& range, uint64_t start, std::string_view bytes) {
  for (uint64_t offset = range.slice(start, bytes.size()).offset; !bytes.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(
        pwrite(file_->get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (written < 0) {
      room_ = 0;
      return false;
    }
    bytes.remove_prefix(static_cast<size_t>(written));
    offset += static_cast<size_t>(written);
  }
  return true;
}

FileRange ScratchFile::keep(std::string_view bytes) {
  std::call_once(is_created_, [this] { create(); });
  FileRange range{file_, size_.fetch_add(bytes.size()), bytes.size()};
  if (!try_write(range, 0, bytes)) {
    fail<MachineFailure>("{}: cannot write a scratch file there: {}", folder_,
                         system_error_text(folder_));
  }
  return range;
}

FileRange ScratchFile::keep(InputStream& stream) {
  FileRange all = keep("");
  stream.for_each_block([&](std::string_view block) { all.size += keep(block).size; });
  return all;
}

}  // namespace profmill::io
