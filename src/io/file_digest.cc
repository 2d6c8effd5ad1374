#include "io/file_digest.h"

#include "io/file.h"
#include "profmill/error.h"
#include "util/digest.h"

namespace profmill::io {

struct FileDigest::State {
  /// Null once the file has ended or failed.
  std::unique_ptr<Producer> file;
  Digest digest;
  std::string error;

  size_t read(char* to, size_t size) {
    try {
      size = file ? file->read(to, size) : 0;
    } catch (const Error& failure) {
      error = failure.what();
      size = 0;
    }
    digest.add_bytes({to, size});
    if (size == 0) file.reset();
    return size;
  }
};

class FileDigest::Tap : public Producer {
 public:
  explicit Tap(std::shared_ptr<State> state) : state_(std::move(state)) {}

  size_t read(char* to, size_t size) override {
    size = state_->read(to, size);
    if (!state_->error.empty()) throw Error(state_->error);
    return size;
  }

  uint64_t size_hint() const override { return state_->file ? state_->file->size_hint() : 0; }

 private:
  std::shared_ptr<State> state_;
};

FileDigest::FileDigest(const std::string& path) : state_(std::make_shared<State>()) {
  try {
    state_->file = open_producer(path);
  } catch (const Error& failure) {
    state_->error = failure.what();
  }
}

InputStream FileDigest::open() const {
  return InputStream(std::make_unique<Tap>(state_));
}

std::string FileDigest::finish() const {
  constexpr size_t step = InputStream::cache_sized;
  for (Buffer bytes; state_->file;) state_->read(bytes.spare(step), step);
  return state_->error.empty() ? state_->digest.hex() : state_->error;
}

}  // namespace profmill::io
