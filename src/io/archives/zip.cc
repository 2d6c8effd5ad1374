// The members of a zip file are compressed one by one, so each is decoded by the thread that reads
// it.

#include <algorithm>
#include <climits>

#include "io/archives/archive.h"
#include "io/archives/tree.h"
#include "io/archives/zip_directory.h"
#include "io/codecs/bzip2.h"
#include "io/codecs/deflate.h"
#include "io/codecs/xz.h"
#include "io/codecs/zstd.h"
#include "util/digest.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

using zip::Entry;

InputStream decode_entry(InputStream stored, const Entry& entry) {
  if (entry.is_encrypted) fail("it is encrypted");
  if (entry.stored_size == 0) return stored;
  switch (entry.method) {
    case zip::Method::store:
      return stored;
    case zip::Method::deflate:
      return bare_inflate(std::move(stored));
    case zip::Method::bzip2:
      return bzip2_decode(std::move(stored));
    case zip::Method::lzma:
      return zip_lzma_decode(std::move(stored), entry.plain_size);
    case zip::Method::zstd:
      return zstd_decode(std::move(stored));
    case zip::Method::xz:
      return xz_decode(std::move(stored));
  }
  fail("its compression method {} is none of deflate, bzip2, LZMA, zstd and xz",
       static_cast<unsigned>(entry.method));
}

/// The plain bytes of an entry, checked against its size and CRC.
class EntryProducer : public Producer {
 public:
  EntryProducer(const FileRange& file, const Entry& entry)
      : stored_(file.slice(entry.offset, entry.stored_size)), entry_(entry) {}

  size_t read(char* to, size_t size) override try {
    if (!plain_) plain_ = decode_entry(stored_.open(), entry_);
    size = plain_->read(to, size);
    crc_ = crc32_of({to, size}, crc_);
    size_ += size;
    if (size_ > entry_.plain_size || (size == 0 && size_ < entry_.plain_size))
      fail("it has another size than its header says");
    if (size_ == entry_.plain_size && crc_ != entry_.crc) fail("its CRC is wrong");
    return size;
  } catch (const Error& error) {
    fail("offset {}: the zip archive cannot be unpacked, because of {}: {}", entry_.offset,
         quote(entry_.path), error.what());
  }

  uint64_t size_hint() const override { return entry_.plain_size; }

 private:
  FileRange stored_;
  const Entry& entry_;
  std::optional<InputStream> plain_;
  uint64_t size_ = 0;
  uint32_t crc_ = 0;
};

InputStream open_entry(const FileRange& file, const Entry& entry) {
  return InputStream(std::make_unique<EntryProducer>(file, entry));
}

/// Throws if the entry is damaged.
std::string digest_of_entry(const FileRange& file, const Entry& entry) {
  Digest digest;
  open_entry(file, entry).for_each_block([&](std::string_view block) { digest.add_bytes(block); });
  return digest.hex();
}

std::vector<Member> members_of(const FileRange& file, const std::vector<Entry>& entries) {
  UnpackedTree tree;
  for (size_t number = 0; const Entry& entry : entries) {
    ArchiveEntry step{
        .path = member_path(entry.path), .number = number++, .size = entry.plain_size};
    if (entry.path.ends_with('/')) {
      step.type = ArchiveEntry::Type::folder;
    } else if (entry.is_link) {
      step.type = ArchiveEntry::Type::symbolic_link;
      if (entry.plain_size < PATH_MAX) step.link = open_entry(file, entry).take_all().view();
    }
    tree.add(step);
  }
  return tree.members();
}

/// The members are known from the start, so they come in the order of their paths.
class ZipStream : public ArchiveStream {
 public:
  explicit ZipStream(FileRange file) : file_(std::move(file)) {}

  std::optional<Member> next_file() override {
    while (next_ < members_.size()) {
      const Member& member = members_[next_++];
      if (!member.error.empty() || !member.target.empty()) continue;
      progress_ += entries_[member.entry].stored_size;
      return member;
    }
    return std::nullopt;
  }

  Contents contents() override { return {open_entry(file_, entries_[members_[next_ - 1].entry])}; }
  std::vector<Member> members() override { return std::move(members_); }
  uint64_t progress() const override { return progress_; }
  void check(const Member& file) const override { digest_of_entry(file_, entries_[file.entry]); }

 private:
  FileRange file_;
  std::vector<Entry> entries_ = zip::read_directory(file_);
  std::vector<Member> members_ = members_of(file_, entries_);
  size_t next_ = 0;
  uint64_t progress_ = 0;
};

class ZipArchive : public Archive {
 public:
  explicit ZipArchive(ReopenedFile file) : file_(std::move(file)) {}

  std::unique_ptr<ArchiveStream> stream() override {
    return std::make_unique<ZipStream>(file_.open());
  }

  /// Inflating a member again takes no longer than writing and reading a copy, so none is kept.
  std::vector<Member> list(const IsWanted& is_wanted, bool /*is_fetching_likely*/) override {
    const FileRange file = file_.open();
    entries_ = zip::read_directory(file);
    std::vector<Member> members = members_of(file, entries_);
    std::vector<bool> must_check(entries_.size());
    for (const Member& member : members) {
      if (member.error.empty() && is_wanted(member)) must_check[member.entry] = true;
    }
    digests_.resize(entries_.size());
    for_each_index(entries_.size(), 1, [&](size_t i) {
      if (must_check[i]) digests_[i] = digest_of_entry(file, entries_[i]);
    });
    return members;
  }

  const std::string& digest_of(const Member& member) const override {
    return digests_[member.entry];
  }

  InputStream fetch(const Member& member) override {
    return open_entry(file_.open(), entries_[member.entry]);
  }

 private:
  ReopenedFile file_;
  std::vector<Entry> entries_;
  std::vector<std::string> digests_;
};

}  // namespace

/// `zip -s` puts a mark of its own before the first header, even if all fits in one part.
bool is_zip(std::string_view start) {
  if (start.starts_with(zip::end_mark)) return true;
  if (!consume(start, "PK\7\x08")) consume(start, "PK00");
  return start.starts_with(zip::local_mark);
}

std::unique_ptr<Archive> open_zip(ReopenedFile file) {
  return std::make_unique<ZipArchive>(std::move(file));
}

}  // namespace profmill::io
