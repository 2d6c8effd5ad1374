#include "io/input_file.h"

#include <utility>

#include "io/file.h"
#include "util/digest.h"
#include "util/fail.h"

namespace profmill::io {
namespace {

/// How much profiles typically shrink, for codecs that do not state the plain size.
constexpr uint64_t typical_ratio = 8;

/// Passes a pipe on, and copies it for as long as someone holds the tape.
class RecordingSource : public Source {
 public:
  RecordingSource(InputStream pipe, std::weak_ptr<Buffer> tape)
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

}  // namespace

InputFile::InputFile(FoundFile found) : found_(std::move(found)), plain_size_(found_.size) {}

InputFile::InputFile(const std::string& archive_path, std::shared_ptr<Archive> archive,
                     Member member)
    : found_{.path = archive_path + "/" + member.path,
             .relative_path = member.path,
             .size = member.size,
             .error = member.error},
      plain_size_(codec_of_path(member.path) == Codec::none ? member.size
                                                            : typical_ratio * member.size),
      archive_(std::move(archive)),
      member_(std::move(member)) {}

std::optional<std::vector<InputFile>> InputFile::expand(uint64_t max_member_size) try {
  if (!error().empty()) return std::nullopt;
  const auto tape = std::make_shared<Buffer>();
  InputStream stored = open_file(path());
  if (found_.is_pipe)
    stored = InputStream(std::make_unique<RecordingSource>(std::move(stored), tape));
  Decoded decoded = decode(std::move(stored));
  if (decoded.codec != Codec::none)
    plain_size_ = std::max(decoded.stream.size_hint(), typical_ratio * found_.size);

  if (!may_be_archive(decoded, path()) || !is_archive(decoded.stream.peek(tar_block_size))) {
    if (found_.is_pipe) opened_ = std::make_unique<Decoded>(std::move(decoded));
    return std::nullopt;
  }
  const auto reopen = [tape, is_pipe = found_.is_pipe, file = path()] {
    return decode(is_pipe ? InputStream(std::move(*tape)) : open_file(file)).stream;
  };
  found_.unlisted = true;  // unless the members take its place
  return members_of(std::move(decoded.stream), reopen, max_member_size);
} catch (const Error& error) {
  set_error(error.what());
  found_.unlisted |= is_named_as_archive(path());
  return std::nullopt;
}

std::vector<InputFile> InputFile::members_of(InputStream plain, std::function<InputStream()> reopen,
                                             uint64_t max_member_size) const {
  const auto archive = std::make_shared<Archive>(std::move(reopen));
  std::vector<InputFile> members;
  for (Member& member : Archive::list(std::move(plain), max_member_size)) {
    if (!is_bookkeeping(member.path))
      members.push_back(InputFile(path(), archive, std::move(member)));
  }
  if (members.empty()) fail("the archive holds no file");
  return members;
}

std::optional<std::string> InputFile::digest() const {
  if (found_.is_pipe) return std::nullopt;
  if (!error().empty()) return error();
  return is_member() ? member_.digest : digest_of_file(path());
}

void InputFile::reserve() {
  if (is_member() && error().empty()) archive_->reserve(member_);
}

void InputFile::fetch() try {
  if (is_member() && error().empty())
    opened_ = std::make_unique<Decoded>(decode(InputStream(archive_->extract(member_))));
} catch (const Error& error) {
  set_error(error.what());
}

Decoded InputFile::open() {
  if (!error().empty()) throw Error(error());
  Decoded decoded =
      opened_ ? std::move(*std::exchange(opened_, nullptr)) : decode(open_file(path()));
  if (is_archive(decoded.stream.peek(InputStream::block_size))) {
    fail(
        "{}",
        is_member()
            ? "an archive inside an archive is not read"
            : "this archive cannot be listed ahead; give it as a file whose name has .tar or .zip");
  }
  return decoded;
}

std::optional<std::string> digest_of_file(const std::string& path) try {
  constexpr size_t cache_sized = 256 << 10;
  Digest digest;
  for (InputStream file = open_file(path); file.fill(cache_sized);
       file.consume(file.buffered().size())) {
    digest.add_bytes(file.buffered());
  }
  return digest.hex();
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace profmill::io
