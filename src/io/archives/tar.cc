#include <unordered_map>

#include "io/archives/archive.h"
#include "io/archives/tar_reader.h"
#include "io/archives/tar_rereader.h"
#include "io/codec.h"
#include "util/digest.h"
#include "util/ordered_pipeline.h"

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
    return {InputStream(std::make_unique<EntryProducer>(reader_, size_)), /*is_borrowed=*/true};
  }

  /// In place of `contents`. Reads less than `size` only at the end of the file.
  size_t read(char* to, size_t size) { return reader_.read(to, size); }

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
  TarArchive(ReopenedFile file, ScratchFile& scratch) : file_(std::move(file)), scratch_(scratch) {}

  std::unique_ptr<ArchiveStream> stream() override {
    return std::make_unique<TarStream>(file_.open());
  }

  /// One thread decompresses, while another hashes and copies what has come so far.
  std::vector<Member> list(const IsWanted& is_wanted, bool is_fetching_likely) override {
    const auto is_to_be_kept = [&](const Member& file) {
      return is_fetching_likely && is_wanted(file);
    };
    TarStream files(file_.open());
    Location* current = nullptr;
    bool has_ended = false;
    const auto read_batch = [&] {
      Batch batch;
      while (!has_ended && batch.bytes.size() < InputStream::cache_sized) {
        if (current == nullptr) current = next_location(files, is_to_be_kept);
        has_ended = current == nullptr;
        if (has_ended) break;
        const size_t room = 2 * InputStream::cache_sized - batch.bytes.size();
        const size_t size = files.read(batch.bytes.spare(room), room);
        batch.bytes.commit(size);
        batch.runs.push_back({current, size, size < room});
        if (size < room) current = nullptr;
      }
      return batch.runs.empty() ? std::nullopt : std::optional(std::move(batch));
    };
    std::optional<Digest> digest;
    uint64_t done = 0;
    ordered_pipeline<Batch>(
        read_batch, [](const Batch&) {},
        [&](const Batch& batch) {
          std::string_view rest = batch.bytes.view();
          for (const auto& [location, size, is_last] : batch.runs) {
            const std::string_view bytes = rest.substr(0, size);
            rest.remove_prefix(size);
            if (location->copy && !scratch_.try_write(*location->copy, done, bytes))
              location->copy.reset();
            // A file that is not wanted gets a digest too, since a link to it may be wanted.
            (digest ? *digest : digest.emplace()).add_bytes(bytes);
            done = is_last ? 0 : done + size;
            if (!is_last) continue;
            location->digest = digest->hex();
            digest.reset();
          }
        });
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
    return rereader_.fetch(member);
  }

 private:
  /// Where the bytes of an entry can be had.
  struct Location {
    std::optional<uint64_t> stored_offset;
    std::optional<FileRange> copy;
    std::string digest;
  };

  /// Bytes of one or more files, one after the other.
  struct Batch {
    struct Run {
      Location* location;
      size_t size;
      bool is_last;
    };

    Buffer bytes;
    std::vector<Run> runs;
  };

  /// Moves on to the next file; null after the last.
  Location* next_location(TarStream& files, const IsWanted& is_to_be_kept) {
    const std::optional<Member> file = files.next_file();
    if (!file) return nullptr;
    Location& location = locations_[file->entry];
    location.stored_offset = files.stored_offset();
    if (!location.stored_offset && is_to_be_kept(*file))
      location.copy = scratch_.try_claim(file->size);
    return &location;
  }

  ReopenedFile file_;
  ScratchFile& scratch_;
  std::unordered_map<size_t, Location> locations_;
  TarRereader rereader_{[this] { return decode(file_.open().open()).stream; }, scratch_};
};

}  // namespace

std::unique_ptr<Archive> open_tar(ReopenedFile file, ScratchFile& scratch) {
  return std::make_unique<TarArchive>(std::move(file), scratch);
}

}  // namespace profmill::io
