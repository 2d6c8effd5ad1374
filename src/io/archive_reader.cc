#include "io/archive_reader.h"

#include <cerrno>
#include <clocale>
#include <new>

#include <archive.h>
#include <archive_entry.h>

#include "io/archive.h"
#include "util/fail.h"

namespace profmill::io {
namespace {

constexpr std::string_view zip_end_mark = "PK\5\6";
constexpr size_t zip_end_size = 22;
constexpr size_t longest_zip_end = zip_end_size + 0xffff;

/// libarchive converts names to the thread's character set, and drops those that do not fit it.
class Utf8Scope {
 public:
  Utf8Scope() = default;
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;
  ~Utf8Scope() { uselocale(previous_); }

 private:
  static locale_t utf8() {
    static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t previous_ = uselocale(utf8());
};

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

}  // namespace

bool is_zip(std::string_view start) {
  return start.starts_with("PK\3\4") || start.starts_with(zip_end_mark);
}

ArchiveReader::ArchiveReader(InputStream plain)
    : stream_(std::move(plain)),
      is_zip_(is_zip(stream_.peek(4))),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  const Utf8Scope utf8;
  if (is_zip_) {
    archive_read_support_format_zip_streamable(archive_.get());
  } else {
    archive_read_support_format_tar(archive_.get());
    archive_read_set_options(archive_.get(), "read_concatenated_archives");
  }
  const auto read = [](archive*, void* context, const void** block) -> la_ssize_t {
    auto& self = *static_cast<ArchiveReader*>(context);
    try {
      const std::string_view bytes = self.next_block();
      *block = bytes.begin();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.stream_error_ = std::current_exception();
      return -1;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, read, nullptr) != ARCHIVE_OK)
    reject_as_library_says();
}

std::string_view ArchiveReader::next_block() {
  if (stream_.buffered().empty()) stream_.fill(piece_size);
  const std::string_view block = stream_.buffered();
  stream_.consume(block.size());
  if (is_zip_) {
    tail_ += block;
    tail_.erase(0, tail_.size() - std::min(tail_.size(), longest_zip_end));
  }
  return block;
}

std::optional<ArchiveEntry> ArchiveReader::next() {
  const Utf8Scope utf8;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF) {
    check_end();
    return std::nullopt;
  }
  // A warning is about a name or an attribute that could not be converted.
  if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) || archive_entry_pathname(entry) == nullptr)
    reject_as_library_says();
  ++entries_read_;
  const char* const hard_link = archive_entry_hardlink(entry);
  return ArchiveEntry{
      .path = archive_entry_pathname(entry),
      .is_file = archive_entry_filetype(entry) == AE_IFREG,
      .link = text_of(hard_link != nullptr ? hard_link : archive_entry_symlink(entry)),
      .is_hard_link = hard_link != nullptr};
}

bool ArchiveReader::read_more(Buffer& to) {
  const la_ssize_t size = archive_read_data(archive_.get(), to.spare(piece_size), piece_size);
  if (size < 0) reject_as_library_says();
  to.commit(static_cast<size_t>(size));
  return size > 0;
}

/// libarchive takes a cut between two members for the end, and stops before a codec's checksum.
void ArchiveReader::check_end() {
  if (stream_error_) std::rethrow_exception(stream_error_);
  while (!next_block().empty()) {
  }
  const size_t zip_end = tail_.rfind(zip_end_mark);
  const auto after_members =
      archive_filter_bytes(archive_.get(), 0) - archive_read_header_position(archive_.get());
  if (is_zip_ ? zip_end == std::string::npos || tail_.size() - zip_end < zip_end_size
              : static_cast<size_t>(after_members) < tar_block_size) {
    reject("its end mark is missing");
  }
}

void ArchiveReader::reject(std::string_view cause) const {
  fail("offset {}: the {} archive is cut short or damaged: {}",
       archive_filter_bytes(archive_.get(), 0), is_zip_ ? "zip" : "tar", cause);
}

void ArchiveReader::reject_as_library_says() const {
  if (stream_error_) std::rethrow_exception(stream_error_);
  if (archive_errno(archive_.get()) == ENOMEM) throw std::bad_alloc();
  const char* const cause = archive_error_string(archive_.get());
  reject(cause != nullptr ? cause : "it ends inside an entry");
}

}  // namespace profmill::io
