#include "io/archives/writer.h"

#include <exception>
#include <memory>
#include <new>

#include <archive.h>
#include <archive_entry.h>

#include "io/codec.h"
#include "io/codecs/deflate.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

class TarWriter {
 public:
  explicit TarWriter(Sink& sink) : sink_(sink) {
    if (!archive_ || !entry_) throw std::bad_alloc();
    // GNU's format stores a name as its bytes, whatever their number or character set.
    check(archive_write_set_format_gnutar(archive_.get()));
    check(archive_write_set_bytes_per_block(archive_.get(), InputStream::cache_sized));
    check(archive_write_set_bytes_in_last_block(archive_.get(), 1));
    check(archive_write_open(archive_.get(), this, nullptr, write_block, nullptr));
  }
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;

  /// Keeps the library from ending an archive that has failed.
  ~TarWriter() { is_abandoned_ = true; }

  void add(const std::string& path, const FileRange& bytes) {
    archive_entry_copy_pathname(entry_.get(), path.c_str());
    archive_entry_set_mode(entry_.get(), AE_IFREG | member_mode);
    archive_entry_set_mtime(entry_.get(), member_time, 0);
    archive_entry_set_size(entry_.get(), static_cast<la_int64_t>(bytes.size));
    check(archive_write_header(archive_.get(), entry_.get()));
    bytes.open().for_each_block([&](std::string_view block) {
      check(archive_write_data(archive_.get(), block.data(), block.size()));
    });
  }

  void finish() { check(archive_write_close(archive_.get())); }

 private:
  static la_ssize_t write_block(archive* /*unused*/, void* context, const void* block,
                                size_t size) {
    auto& self = *static_cast<TarWriter*>(context);
    try {
      if (!self.is_abandoned_) self.sink_.write({static_cast<const char*>(block), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      self.error_ = std::current_exception();
      return -1;
    }
  }

  void check(la_ssize_t result) const {
    if (error_) std::rethrow_exception(error_);
    if (result < 0) throw std::bad_alloc();  // with entries as plain as ours, nothing else can fail
  }

  Sink& sink_;
  /// An exception cannot pass through libarchive, so it waits here.
  std::exception_ptr error_;
  bool is_abandoned_ = false;
  std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry_{archive_entry_new(),
                                                                  archive_entry_free};
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_write_new(), archive_write_free};
};

}  // namespace

std::optional<ArchiveType> archive_type_of(std::string_view path) {
  if (path.ends_with(".zip")) return ArchiveType{.is_zip = true};
  if (without_codec_suffix(path).ends_with(".tar"))
    return ArchiveType{.codec = codec_of_path(path)};
  for (const auto& [suffix, codec] :
       {std::pair(".tgz", Codec::gzip), std::pair(".tbz2", Codec::bzip2),
        std::pair(".txz", Codec::xz), std::pair(".tzst", Codec::zstd),
        std::pair(".tar.zstd", Codec::zstd)}) {
    if (path.ends_with(suffix)) return ArchiveType{.codec = codec};
  }
  return std::nullopt;
}

void ArchiveWriter::add(const std::string& path, std::string_view bytes) {
  PackedMember member{.plain_size = bytes.size()};
  std::string deflated;
  if (type_.is_zip) {
    member.crc = crc32_of(bytes);
    deflated = bare_deflate(bytes);
    member.is_deflated = deflated.size() < bytes.size();
  }
  member.stored = scratch_.keep(member.is_deflated ? deflated : bytes);
  const std::scoped_lock lock(mutex_);
  if (!members_.emplace(path, std::move(member)).second)
    fail("the archive would have two members {}", quote(path));
}

void ArchiveWriter::write(Sink& sink) const {
  for (const auto& [path, member] : members_) {
    const std::string folder = path + "/";
    if (const auto below = members_.lower_bound(folder);
        below != members_.end() && below->first.starts_with(folder))
      fail("in the archive, {} would be both a file and a folder", quote(path));
  }
  if (type_.is_zip) return write_zip(members_, sink);
  CompressingSink compressed(type_.codec, sink);
  TarWriter tar(compressed);
  for (const auto& [path, member] : members_) tar.add(path, member.stored);
  tar.finish();
  compressed.finish();
}

}  // namespace profmill::io
