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

/// Where the bytes of an entry can be had.
struct Location {
  std::optional<uint64_t> stored_offset;
  std::optional<FileRange> copy;
  std::string digest;
};

/// By entry.
using Locations = std::unordered_map<size_t, Location>;

/// Finds the locations. One thread decompresses, while another hashes and copies what has come so
/// far.
class TarListing {
 public:
  TarListing(const FileRange& file, const Archive::IsWanted& is_to_be_kept, ScratchFile& scratch,
             Locations& locations)
      : files_(file), is_to_be_kept_(is_to_be_kept), scratch_(scratch), locations_(locations) {}

  std::vector<Member> run() {
    ordered_pipeline<Batch>([this] { return read(); }, [](const Batch&) {},
                            [this](const Batch& batch) { keep(batch); });
    return files_.members();
  }

 private:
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

  /// Returns false after the last.
  bool start_file() {
    const std::optional<Member> file = has_ended_ ? std::nullopt : files_.next_file();
    has_ended_ = !file;
    if (!file) return false;
    current_ = &locations_[file->entry];
    current_->stored_offset = files_.stored_offset();
    if (!current_->stored_offset && is_to_be_kept_(*file))
      current_->copy = scratch_.try_claim(file->size);
    return true;
  }

  std::optional<Batch> read() {
    Batch batch;
    while (batch.bytes.size() < InputStream::cache_sized && (current_ != nullptr || start_file())) {
      const size_t room = 2 * InputStream::cache_sized - batch.bytes.size();
      const size_t size = files_.read(batch.bytes.spare(room), room);
      batch.bytes.commit(size);
      batch.runs.push_back({current_, size, size < room});
      if (size < room) current_ = nullptr;
    }
    return batch.runs.empty() ? std::nullopt : std::optional(std::move(batch));
  }

  /// A file that is not wanted gets a digest too, since a link to it may be wanted.
  void keep(const Batch& batch) {
    std::string_view rest = batch.bytes.view();
    for (const auto& [location, size, is_last] : batch.runs) {
      const std::string_view bytes = rest.substr(0, size);
      rest.remove_prefix(size);
      std::optional<FileRange>& copy = location->copy;
      if (copy && !scratch_.try_write(*copy, size_kept_, bytes)) copy.reset();
      digest_->add_bytes(bytes);
      size_kept_ = is_last ? 0 : size_kept_ + size;
      if (is_last) location->digest = std::exchange(digest_, std::make_unique<Digest>())->hex();
    }
  }

  TarStream files_;
  const Archive::IsWanted& is_to_be_kept_;
  ScratchFile& scratch_;
  Locations& locations_;

  // Of the file that is being read.
  Location* current_ = nullptr;
  bool has_ended_ = false;

  // Of the file that is being kept.
  std::unique_ptr<Digest> digest_ = std::make_unique<Digest>();
  uint64_t size_kept_ = 0;
};

class TarArchive : public Archive {
 public:
  TarArchive(ReopenedFile file, ScratchFile& scratch) : file_(std::move(file)), scratch_(scratch) {}

  std::unique_ptr<ArchiveStream> stream() override {
    return std::make_unique<TarStream>(file_.open());
  }

  std::vector<Member> list(const IsWanted& is_wanted, bool is_fetching_likely) override {
    const IsWanted is_to_be_kept = [&](const Member& file) {
      return is_fetching_likely && is_wanted(file);
    };
    return TarListing(file_.open(), is_to_be_kept, scratch_, locations_).run();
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
  ReopenedFile file_;
  ScratchFile& scratch_;
  Locations locations_;
  TarRereader rereader_{[this] { return decode(file_.open().open()).stream; }, scratch_};
};

}  // namespace

std::unique_ptr<Archive> open_tar(ReopenedFile file, ScratchFile& scratch) {
  return std::make_unique<TarArchive>(std::move(file), scratch);
}

}  // namespace profmill::io
