#include "io/archives/tar_reader.h"

#include <cerrno>
#include <clocale>
#include <new>

#include <archive.h>
#include <archive_entry.h>

#include "io/archives/archive.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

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

ArchiveEntry describe(archive_entry* entry, size_t number) {
  using enum ArchiveEntry::Type;
  ArchiveEntry described{.path = member_path(archive_entry_pathname(entry)), .number = number};
  if (const char* const target = archive_entry_hardlink(entry)) {
    described.type = hard_link;
    described.link = target;
  } else if (archive_entry_filetype(entry) == AE_IFLNK) {
    described.type = symbolic_link;
    if (const char* const link = archive_entry_symlink(entry)) described.link = link;
  } else if (archive_entry_filetype(entry) == AE_IFREG) {
    described.size = static_cast<uint64_t>(archive_entry_size(entry));
  } else {
    described.type = archive_entry_filetype(entry) == AE_IFDIR ? folder : other;
  }
  return described;
}

}  // namespace

/// Old tar files have no magic number, but every header has a checksum.
bool is_tar(std::string_view start) {
  constexpr size_t field = 148;
  constexpr size_t field_size = 8;
  if (start.size() < tar_block_size ||
      start.substr(0, tar_block_size).find('\0') == std::string_view::npos)
    return false;
  unsigned sum = ' ' * field_size;
  for (size_t i = 0; i < tar_block_size; ++i) {
    if (i < field || i >= field + field_size) sum += static_cast<uint8_t>(start[i]);
  }
  const std::string_view digits = trim(start.substr(field, field_size));
  return parse_number<unsigned>(digits.substr(0, digits.find_first_not_of("01234567")), 8) == sum;
}

TarReader::TarReader(InputStream plain)
    : stream_(std::move(plain)), archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  const Utf8Scope utf8;
  archive_read_support_format_tar(archive_.get());
  archive_read_set_options(archive_.get(), "read_concatenated_archives");
  const auto read_block = [](archive*, void* context, const void** block) -> la_ssize_t {
    auto& self = *static_cast<TarReader*>(context);
    try {
      const std::string_view bytes = self.next_block();
      *block = bytes.begin();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.error_ = std::current_exception();
      return -1;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, read_block, nullptr) != ARCHIVE_OK)
    reject_as_library_says();
}

std::string_view TarReader::next_block() {
  const std::string_view block = stream_.next_bytes();
  stream_.consume(block.size());
  return block;
}

std::optional<ArchiveEntry> TarReader::next() {
  if (error_) std::rethrow_exception(error_);
  const Utf8Scope utf8;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF) {
    check_end();
    return std::nullopt;
  }
  // A name that is not UTF-8 is kept as it is. Other warnings mean that a header was ignored.
  const bool is_harmless = status == ARCHIVE_WARN && archive_errno(archive_.get()) == EILSEQ;
  if ((status != ARCHIVE_OK && !is_harmless) || archive_entry_pathname(entry) == nullptr)
    reject_as_library_says();
  data_offset_.reset();
  if (archive_entry_sparse_count(entry) == 0)
    data_offset_ = static_cast<uint64_t>(archive_filter_bytes(archive_.get(), 0));
  return describe(entry, entries_read_++);
}

size_t TarReader::read(char* to, size_t size) {
  if (error_) std::rethrow_exception(error_);
  // The library stops once before a hole at the end of a file, and gives its zeros only then.
  size_t done = 0;
  for (int empty_reads = 0; done < size && empty_reads < 2;) {
    const la_ssize_t result = archive_read_data(archive_.get(), to + done, size - done);
    if (result < 0) reject_as_library_says();
    done += static_cast<size_t>(result);
    empty_reads = result == 0 ? empty_reads + 1 : 0;
  }
  return done;
}

Buffer TarReader::read_whole(uint64_t size) {
  Buffer bytes;
  bytes.commit(read(bytes.spare(size), size));
  if (bytes.size() != size) reject("an entry is shorter than its header says");
  return bytes;
}

/// libarchive takes a cut between two members for the end, and stops before a codec's checksum.
void TarReader::check_end() {
  if (error_) std::rethrow_exception(error_);
  while (!next_block().empty()) {
  }
  const auto after_members =
      archive_filter_bytes(archive_.get(), 0) - archive_read_header_position(archive_.get());
  if (static_cast<size_t>(after_members) < tar_block_size) reject("its end mark is missing");
}

void TarReader::reject(std::string_view cause) {
  error_ = std::make_exception_ptr(
      Error(fmt::format("offset {}: the tar archive is cut short or damaged: {}",
                        archive_filter_bytes(archive_.get(), 0), cause)));
  std::rethrow_exception(error_);
}

void TarReader::reject_as_library_says() {
  if (error_) std::rethrow_exception(error_);
  if (archive_errno(archive_.get()) == ENOMEM) throw std::bad_alloc();
  const char* const cause = archive_error_string(archive_.get());
  reject(cause != nullptr ? cause : "it ends inside an entry");
}

}  // namespace profmill::io
