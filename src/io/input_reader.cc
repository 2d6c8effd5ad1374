#include "io/input_reader.h"

#include <algorithm>
#include <utility>

#include "io/archives/writer.h"
#include "io/codecs/zstd.h"
#include "io/file.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill::io {
namespace {

/// How much profiles typically shrink, for codecs that do not state the plain size.
constexpr uint64_t typical_ratio = 8;

/// A pipe can be read only once, and what it holds is known only after its start has been read.
/// So that start is recorded.
struct RecordedPipe {
  InputStream rest;
  std::optional<Buffer> start = Buffer();
};

class PipeProducer : public Producer {
 public:
  explicit PipeProducer(std::shared_ptr<RecordedPipe> pipe) : pipe_(std::move(pipe)) {}

  size_t read(char* to, size_t size) override {
    std::optional<Buffer>& start = pipe_->start;
    if (start && offset_ < start->size()) {
      size = start->view().copy(to, size, offset_);
    } else {
      size = pipe_->rest.read(to, size);
      if (start && records_) start->append({to, size});
    }
    offset_ += size;
    return size;
  }

 private:
  std::shared_ptr<RecordedPipe> pipe_;
  size_t offset_ = 0;
  bool records_ = pipe_->start && pipe_->start->size() == 0;
};

/// A tar file is made of whole blocks. For a small zstd file that states its size, this spares
/// decoding its start twice. Returns that size if it shows that the file is no archive, else 0.
uint64_t size_unless_archive(InputStream& stored, const FoundFile& file) {
  constexpr size_t small = 1 << 20;
  if (file.is_pipe || file.size > small || archive_type_of(file.path) ||
      !is_zstd(stored.peek(sizeof(uint32_t))))
    return 0;
  const uint64_t size = zstd_size_of(stored.peek(small));
  return size % tar_block_size == 0 ? 0 : size;
}

Decoded refusing_archive(Decoded decoded, const char* cause) {
  if (is_archive(decoded.stream.peek(InputStream::block_size))) throw Error(cause);
  return decoded;
}

}  // namespace

Decoded decode_member(InputStream stored) {
  return refusing_archive(decode(std::move(stored)), "an archive inside an archive is not read");
}

FetchedInput::FetchedInput(const FoundFile& file) : file_(file), error_(file.error) {
  for (const FoundFile& inner : found_) files_.push_back(std::make_unique<FetchedInput>(inner));
}

FolderInput FetchedInput::open_folder(bool with_digest) {
  FolderInput folder;
  for (const FoundFile& file : found_) folder.paths.push_back(file.relative_path);
  folder.read = [this, with_digest](size_t index, uint64_t most_bytes) {
    FetchedInput& file = *files_[index];
    InputStream stream = file.open(with_digest).stream;
    stream.limit_size(most_bytes);
    Buffer bytes = stream.take_all();
    // A folder may have more files than can be open at once.
    if (file.file_digest_) file.known_digest_ = std::exchange(file.file_digest_, {})->finish();
    return bytes;
  };
  return folder;
}

Decoded FetchedInput::open(bool with_digest) {
  if (!error_.empty()) throw Error(error_);
  if (!files_.empty()) return {.stream = InputStream(Buffer()), .folder = open_folder(with_digest)};
  if (member_) return decode_member(*std::move(member_));
  return refusing_archive(
      started_
          ? *std::move(started_)
          : decode(with_digest ? file_digest_.emplace(file_.path).open() : open_file(file_.path)),
      "this archive cannot be listed ahead; give it as a file whose name has .tar or .zip");
}

std::string FetchedInput::digest() const {
  if (file_.is_pipe) return "";
  if (!error_.empty()) return error_;
  if (file_digest_) return file_digest_->finish();
  if (files_.empty()) return known_digest_.empty() ? digest_of_file(file_.path) : known_digest_;
  std::map<std::string, std::string> digests;
  for (const auto& file : files_) digests[file->file_.relative_path] = file->digest();
  return digest_of_files(digests);
}

void InputReader::look_into(FoundFile& file) try {
  if (!file.error.empty() || file.contents) return;
  InputStream stored = open_file(file.path);
  if (const uint64_t size = size_unless_archive(stored, file)) {
    file.plain_size = std::max(size, typical_ratio * file.size);
    return;
  }
  std::shared_ptr<RecordedPipe> pipe;
  if (file.is_pipe) {
    pipe = std::make_shared<RecordedPipe>(RecordedPipe{std::move(stored)});
    stored = InputStream(std::make_unique<PipeProducer>(pipe));
  }
  Decoded decoded = decode(std::move(stored));
  if (decoded.codec != Codec::none)
    file.plain_size = std::max(decoded.stream.size_hint(), typical_ratio * file.size);
  const std::string_view start = decoded.stream.peek(tar_block_size);
  file.start = start.substr(0, 12);

  if (pipe && (!is_archive(start) || is_zip(start))) pipe->start.reset();
  if (is_zip(start)) {
    // A zip file is read from its end.
    keep_archive(file, true, pipe || decoded.codec != Codec::none ? &decoded.stream : nullptr);
  } else if (is_tar(start) && pipe) {
    InputStream from_its_start(std::make_unique<PipeProducer>(pipe));
    keep_archive(file, false, &from_its_start);
  } else if (is_tar(start)) {
    keep_archive(file, false, nullptr);
  } else if (pipe) {
    const std::scoped_lock lock(mutex_);
    file.handle = kept_.size();
    kept_.push_back({.pipe = std::move(decoded)});
  }
} catch (const Error& error) {
  file.error = error.what();
  file.unlisted |= archive_type_of(file.path).has_value();
}

void InputReader::keep_archive(FoundFile& file, bool is_zip, InputStream* to_copy) {
  file.unlisted = true;
  ReopenedFile bytes =
      to_copy != nullptr ? ReopenedFile(ScratchFile().keep(*to_copy)) : ReopenedFile(file.path);
  const std::scoped_lock lock(mutex_);
  const auto [handle, is_new] = handle_by_real_path_.try_emplace(
      file.is_pipe ? file.path : file.place.real_path, kept_.size());
  if (is_new)
    kept_.push_back(
        {.archive = is_zip ? open_zip(std::move(bytes)) : open_tar(std::move(bytes), scratch_)});
  file.handle = handle->second;
  file.is_archive = true;
}

const InputReader::Kept& InputReader::kept_for(const FoundFile& file) const {
  return kept_.at(file.handle.value_or(kept_.size()));
}

InputReader::Kept& InputReader::kept_for(const FoundFile& file) {
  return kept_.at(file.handle.value_or(kept_.size()));
}

FoundFile InputReader::member_of(const FoundFile& archive, Member member) const {
  return {
      .path = archive.path + "/" + member.path,
      .relative_path = member.path,
      .place = archive.place,
      .is_behind_link = archive.is_behind_link || !member.target.empty(),
      .size = member.size,
      .plain_size = saturate(Uint128{member.size} *
                             (codec_of_path(member.path) == Codec::none ? 1 : typical_ratio)),
      .error = member.size > max_member_size_ ? size_limit_message(max_member_size_) : member.error,
      .unlisted = member.unlisted,
      .member = std::move(member),
      .handle = archive.handle};
}

std::unique_ptr<ArchiveStream> InputReader::stream(const FoundFile& archive) {
  return kept_for(archive).archive->stream();
}

void InputReader::note_members(const FoundFile& archive, std::vector<Member> members) {
  kept_for(archive).members = std::move(members);
}

void InputReader::list(std::span<const FoundFile* const> archives, const FileTest& is_wanted,
                       const FileTest& is_fetching_likely) {
  std::map<Kept*, std::vector<const FoundFile*>> paths_by_archive;
  for (const FoundFile* archive : archives)
    paths_by_archive[&kept_for(*archive)].push_back(archive);
  const std::vector distinct(paths_by_archive.begin(), paths_by_archive.end());
  for_each_index(distinct.size(), 1, [&](size_t i) {
    const auto is_wanted_by_some_path = [&](const Member& member) {
      return member.size <= max_member_size_ &&
             std::ranges::any_of(distinct[i].second, [&](const FoundFile* archive) {
               return is_wanted(member_of(*archive, member));
             });
    };
    Kept& kept = *distinct[i].first;
    try {
      kept.members = kept.archive->list(is_wanted_by_some_path,
                                        is_fetching_likely(*distinct[i].second.front()));
    } catch (const Error& error) {
      kept.members.emplace();
      kept.error = error.what();
    }
  });
}

bool InputReader::knows_members(const FoundFile& archive) const {
  return kept_for(archive).members.has_value();
}

std::span<const Member> InputReader::members_of(FoundFile& archive) const {
  const Kept& kept = kept_for(archive);
  if (!kept.members) return {};
  if (kept.members->empty())
    archive.error = kept.error.empty() ? "the archive holds no file" : kept.error;
  return *kept.members;
}

std::pair<size_t, size_t> InputReader::rereading_order(const FoundFile& file) const {
  if (!file.handle || !file.member || !file.error.empty() ||
      !kept_for(file).archive->needs_rereading(*file.member))
    return {};
  return {*file.handle + 1, file.member->entry};
}

void InputReader::reserve(const FoundFile& file) {
  if (!file.error.empty()) return;
  for (const FoundFile& inner : file.files()) reserve(inner);
  if (file.member && file.handle) kept_for(file).archive->reserve(*file.member);
}

std::unique_ptr<FetchedInput> InputReader::fetch(const FoundFile& file) {
  auto input = std::make_unique<FetchedInput>(file);
  if (!file.error.empty()) return input;
  for (size_t i = 0; i < input->found_.size(); ++i) input->files_[i] = fetch(input->found_[i]);
  if (!file.handle) return input;
  Kept& kept = kept_for(file);
  input->started_ = std::exchange(kept.pipe, std::nullopt);
  if (!file.member) return input;
  try {
    input->member_ = kept.archive->fetch(*file.member);
    input->known_digest_ = kept.archive->digest_of(*file.member);
  } catch (const Error& error) {
    input->error_ = error.what();
  }
  return input;
}

std::string InputReader::digest_of(const FoundFile& file) const {
  if (file.is_pipe) return "";
  if (!file.error.empty()) return file.error;
  if (file.contents) {
    std::map<std::string, std::string> digests;
    for (const FoundFile& inner : file.files()) digests[inner.relative_path] = digest_of(inner);
    return digest_of_files(digests);
  }
  return file.member ? kept_for(file).archive->digest_of(*file.member) : digest_of_file(file.path);
}

}  // namespace profmill::io
