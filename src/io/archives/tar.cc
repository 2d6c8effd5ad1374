#include <unordered_map>

#include "io/archives/archive.h"
#include "io/archives/tar_reader.h"
#include "io/archives/tar_rereader.h"
#include "io/codec.h"
#include "util/digest.h"

namespace profmill::io {
namespace {

class CountingProducer : public Producer {
 public:
  CountingProducer(InputStream bytes, uint64_t& count) : bytes_(std::move(bytes)), count_(count) {}

  size_t read(char* to, size_t size) override {
    size = bytes_.read(to, size);
    count_ += size;
    return size;
  }

 private:
  InputStream bytes_;
  uint64_t& count_;
};

class EntryProducer : public Producer {
 public:
  EntryProducer(TarReader& reader, uint64_t size) : reader_(reader), size_(size) {}

  size_t read(char* to, size_t size) override { return reader_.read(to, size); }
  uint64_t size_hint() const override { return size_; }

 private:
  TarReader& reader_;
  uint64_t size_;
};

class TarStream : public ArchiveStream {
 public:
  explicit TarStream(const FileRange& file)
      : decoded_(decode(InputStream(std::make_unique<CountingProducer>(file.open(), progress_)))) {}

  std::optional<Member> next_file() override {
    while (std::optional<ArchiveEntry> entry = reader_.next()) {
      tree_.add(*entry);
      size_ = entry->size;
      if (entry->type == ArchiveEntry::Type::file)
        return Member{.path = std::move(entry->path), .entry = entry->number, .size = size_};
    }
    return std::nullopt;
  }

  Contents contents() override {
    constexpr uint64_t largest_held = 16 << 20;
    if (size_ <= largest_held) return {InputStream(reader_.read_whole(size_))};
    return {borrow_contents(), /*is_borrowed=*/true};
  }

  InputStream borrow_contents() {
    return InputStream(std::make_unique<EntryProducer>(reader_, size_));
  }

  /// Where the last file's bytes lie in the archive, if they lie there as they are.
  std::optional<uint64_t> stored_offset() const {
    return decoded_.codec == Codec::none ? reader_.data_offset() : std::nullopt;
  }

  std::vector<Member> members() override { return tree_.members(); }
  uint64_t progress() const override { return progress_; }

 private:
  uint64_t progress_ = 0;
  Decoded decoded_;
  TarReader reader_{std::move(decoded_.stream)};
  UnpackedTree tree_;
  uint64_t size_ = 0;
};

class TarArchive : public Archive {
 public:
  explicit TarArchive(ReopenedFile file) : file_(std::move(file)) {}

  std::unique_ptr<ArchiveStream> stream() override {
    return std::make_unique<TarStream>(file_.open());
  }

  std::vector<Member> list(const IsWanted& is_wanted, ScratchFile& scratch) override {
    TarStream files(file_.open());
    while (const std::optional<Member> file = files.next_file()) {
      Location& location = locations_[file->entry];
      location.stored_offset = files.stored_offset();
      if (!location.stored_offset && is_wanted(*file))
        location.copy = scratch.try_claim(file->size);
      // A file that is not wanted gets a digest too, since a link to it may be wanted.
      Digest digest;
      uint64_t done = 0;
      files.borrow_contents().for_each_block([&](std::string_view block) {
        digest.add_bytes(block);
        if (location.copy && !scratch.try_write(*location.copy, done, block)) location.copy.reset();
        done += block.size();
      });
      location.digest = digest.hex();
    }
    return files.members();
  }

  const std::string& digest_of(const Member& member) const override {
    return locations_.at(member.entry).digest;
  }

  bool needs_rereading(const Member& member) const override {
    const Location& location = locations_.at(member.entry);
    return !location.stored_offset && !location.copy;
  }

  void reserve(const Member& member) override {
    if (needs_rereading(member)) rereader_.reserve(member);
  }

  InputStream fetch(const Member& member) override {
    const Location& location = locations_.at(member.entry);
    if (location.copy) return location.copy->open();
    if (location.stored_offset)
      return file_.open().slice(*location.stored_offset, member.size).open();
    return InputStream(rereader_.fetch(member));
  }

 private:
  /// Where the bytes of an entry can be had.
  struct Location {
    std::optional<uint64_t> stored_offset;
    std::optional<FileRange> copy;
    std::string digest;
  };

  ReopenedFile file_;
  std::unordered_map<size_t, Location> locations_;
  TarRereader rereader_{[this] { return decode(file_.open().open()).stream; }};
};

}  // namespace

std::unique_ptr<Archive> open_tar(ReopenedFile file) {
  return std::make_unique<TarArchive>(std::move(file));
}

}  // namespace profmill::io
