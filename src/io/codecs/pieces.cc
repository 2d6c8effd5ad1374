#include "io/codecs/pieces.h"

#include <algorithm>
#include <utility>

#include <tbb/task_group.h>

#include "util/fail.h"
#include "util/machine.h"
#include "util/parallel.h"
#include "util/region.h"

namespace profmill::io {

struct Piece::Task {
  Region region;
  tbb::task_group group{region.context};

  ~Task() {
    group.cancel();
    group.wait();
  }
};

Piece::Piece(std::unique_ptr<Producer> decoder, uint64_t expected_size)
    : decoder_(std::move(decoder)), expected_size_(expected_size), blocks_cutting_(false) {}

Piece::Piece(std::unique_ptr<Producer> decoder) : decoder_(std::move(decoder)) {}

Piece::~Piece() = default;

void Piece::decode_ahead(Buffer room) {
  if (blocks_cutting_) return;
  decoded_ = std::move(room);
  decoded_.truncate(0);
  task_ = std::make_unique<Task>();
  // One byte more than is expected finds the end without a larger buffer.
  task_->group.run([this] {
    decode(std::min(largest_piece, 16 * expected_size_),
           std::min(largest_piece, expected_size_) + 1);
  });
}

void Piece::wait() {
  if (task_) task_->group.wait();
  task_.reset();
}

void Piece::decode(uint64_t limit, size_t first_step) try {
  for (size_t room = first_step; decoder_ && decoded_.size() < limit;) {
    if (room == 0) room = decoded_.size();
    const size_t size = decoder_->read(decoded_.spare(room), room);
    decoded_.commit(size);
    room -= size;
    if (size == 0) decoder_.reset();
  }
} catch (...) {
  error_ = std::current_exception();
  decoder_.reset();
}

bool Piece::starts_well() try {
  decode(1, 1);
  if (error_) std::rethrow_exception(error_);
  return true;
} catch (const Error&) {
  return false;
}

size_t Piece::read(char* to, size_t size) {
  if (consumed_ < decoded_.size()) {
    size = decoded_.view().copy(to, size, consumed_);
    consumed_ += size;
    return size;
  }
  if (error_) std::rethrow_exception(error_);
  return decoder_ ? decoder_->read(to, size) : 0;
}

size_t PieceDecoder::read(char* to, size_t size) {
  size_asked_for_ += size;
  for (;; current_.reset()) {
    if (!current_) current_ = next_piece();
    if (!current_) return 0;
    if (!current_->blocks_cutting()) cut_ahead();
    if (const size_t decoded = current_->read(to, size)) return decoded;
    spare_room_ = current_->take_room();
  }
}

std::unique_ptr<Piece> PieceDecoder::next_piece() {
  if (ahead_.empty() && !cut_one()) {
    if (cut_error_) std::rethrow_exception(cut_error_);
    return nullptr;
  }
  std::unique_ptr<Piece> piece = std::move(ahead_.front());
  ahead_.pop_front();
  if (!piece->blocks_cutting()) cut_ahead();
  piece->wait();
  return piece;
}

bool PieceDecoder::cut_one() {
  if (is_all_cut_) return false;
  std::unique_ptr<Piece> piece;
  try {
    piece = cut();
  } catch (const Error&) {
    cut_error_ = std::current_exception();
  }
  is_all_cut_ = piece == nullptr;
  if (piece) ahead_.push_back(std::move(piece));
  return !is_all_cut_;
}

/// There is a piece for each thread, counting the one that is read. With small ones, four each keep
/// the threads busy while the reader waits: on a bzip2 file, two each left them idle for 5% of the
/// time, and four for 2%.
void PieceDecoder::cut_ahead() {
  constexpr uint64_t just_a_look = 4096;
  constexpr uint64_t small_piece = 4 << 20;
  const size_t threads = worker_count();
  if (threads == 1 || size_asked_for_ <= just_a_look) return;
  const auto has_room = [&] {
    if (ahead_.empty()) return true;
    const Piece& last = *ahead_.back();
    return !last.blocks_cutting() &&
           ahead_.size() + 1 < (last.expected_size() <= small_piece ? 4 : 1) * threads &&
           ahead_.size() * last.expected_size() < this_machine().memory / 8;
  };
  while (has_room() && cut_one()) ahead_.back()->decode_ahead(std::move(spare_room_));
}

bool skip_padding(InputStream& stored) {
  while (!stored.peek(1).empty()) {
    if (stored.buffered().front() != '\0') return true;
    stored.consume(std::min(stored.buffered().find_first_not_of('\0'), stored.buffered().size()));
  }
  return false;
}

void reject_damaged(std::string_view codec, uint64_t offset) {
  fail("after offset {}: the {} data is cut short or damaged", offset, codec);
}

}  // namespace profmill::io
