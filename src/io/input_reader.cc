#include "io/input_reader.h"

#include <utility>

#include "io/file.h"
#include "util/fail.h"

namespace profmill::io {
namespace {

/// How much profiles typically shrink, for codecs that do not state the plain size.
constexpr uint64_t typical_ratio = 8;

/// Passes a pipe on, and copies it for as long as someone holds the tape.
class RecordingProducer : public Producer {
 public:
  RecordingProducer(InputStream pipe, std::weak_ptr<Buffer> tape)
      : pipe_(std::move(pipe)), tape_(std::move(tape)) {}

  size_t read(char* to, size_t size) override {
    size = pipe_.read(to, size);
    if (const std::shared_ptr<Buffer> tape = tape_.lock()) tape->append({to, size});
    return size;
  }

 private:
  InputStream pipe_;
  std::weak_ptr<Buffer> tape_;
};

bool is_named_as_archive(std::string_view path) {
  path = without_codec_suffix(path);
  return path.ends_with(".tar") || path.ends_with(".tgz") || path.ends_with(".tzst") ||
         path.ends_with(".zip");
}

/// A tar file is made of whole blocks, so a stated size often spares decoding the start twice.
bool may_be_archive(const Decoded& decoded, std::string_view path) {
  return decoded.codec == Codec::none || decoded.stream.size_hint() % tar_block_size == 0 ||
         is_named_as_archive(path);
}

FoundFile found_in(const FoundFile& archive, Member member) {
  return {
      .path = archive.path + "/" + member.path,
      .relative_path = member.path,
      .place = archive.place,
      .is_behind_link = archive.is_behind_link || !member.target.empty(),
      .size = member.size,
      .plain_size = member.size * (codec_of_path(member.path) == Codec::none ? 1 : typical_ratio),
      .error = member.error,
      .member = std::move(member),
      .handle = archive.handle};
}

}  // namespace

Decoded FetchedInput::open(bool with_digest) {
  if (!error_.empty()) throw Error(error_);
  const auto stored = [&] {
    if (extracted_) return InputStream(*std::move(extracted_));
    return with_digest ? digest_.emplace(file_.path).open() : open_file(file_.path);
  };
  Decoded decoded = started_ ? *std::move(started_) : decode(stored());
  if (is_archive(decoded.stream.peek(InputStream::block_size))) {
    fail(
        "{}",
        file_.member
            ? "an archive inside an archive is not read"
            : "this archive cannot be listed ahead; give it as a file whose name has .tar or .zip");
  }
  return decoded;
}

std::string FetchedInput::digest() const {
  if (file_.is_pipe) return "";
  if (!error_.empty()) return error_;
  // Extracting a member has checked it against the digest in the listing.
  return digest_ ? digest_->finish() : digest_of(file_);
}

std::optional<std::vector<FoundFile>> InputReader::expand(FoundFile& file,
                                                          uint64_t max_member_size) try {
  if (!file.error.empty()) return std::nullopt;
  const auto tape = std::make_shared<Buffer>();
  InputStream stored = open_file(file.path);
  if (file.is_pipe)
    stored = InputStream(std::make_unique<RecordingProducer>(std::move(stored), tape));
  Decoded decoded = decode(std::move(stored));
  if (decoded.codec != Codec::none)
    file.plain_size = std::max(decoded.stream.size_hint(), typical_ratio * file.size);

  if (!may_be_archive(decoded, file.path) || !is_archive(decoded.stream.peek(tar_block_size))) {
    if (file.is_pipe) file.handle = keep({.pipe = std::move(decoded)});
    return std::nullopt;
  }
  file.unlisted = true;  // unless the members take its place
  file.handle =
      keep({.archive = std::make_unique<Archive>([tape, is_pipe = file.is_pipe, path = file.path] {
              if (!is_pipe) return decode(open_file(path)).stream;
              return decode(InputStream(std::move(*tape))).stream;
            })});
  std::vector<FoundFile> members;
  for (Member& member : Archive::list(std::move(decoded.stream), max_member_size)) {
    if (!is_bookkeeping(member.path)) members.push_back(found_in(file, std::move(member)));
  }
  if (members.empty()) fail("the archive holds no file");
  return members;
} catch (const Error& error) {
  file.error = error.what();
  file.unlisted |= is_named_as_archive(file.path);
  return std::nullopt;
}

size_t InputReader::keep(Kept kept) {
  const std::scoped_lock lock(mutex_);
  kept_.push_back(std::move(kept));
  return kept_.size() - 1;
}

void InputReader::reserve(const FoundFile& file) {
  if (file.handle && file.member && file.error.empty())
    kept_[*file.handle].archive->reserve(*file.member);
}

std::unique_ptr<FetchedInput> InputReader::fetch(const FoundFile& file) {
  std::unique_ptr<FetchedInput> input(new FetchedInput(file));
  if (!file.handle || !file.error.empty()) return input;
  Kept& kept = kept_[*file.handle];
  input->started_ = std::exchange(kept.pipe, std::nullopt);
  try {
    if (file.member) input->extracted_ = kept.archive->extract(*file.member);
  } catch (const Error& error) {
    input->error_ = error.what();
  }
  return input;
}

std::string digest_of(const FoundFile& file) {
  if (file.is_pipe) return "";
  if (!file.error.empty()) return file.error;
  return file.member ? file.member->digest : digest_of_file(file.path);
}

}  // namespace profmill::io
