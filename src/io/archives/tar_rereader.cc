#include "io/archives/tar_rereader.h"

#include "util/fail.h"

namespace profmill::io {

void TarRereader::reserve(const Member& member) {
  size_reserved_ += member.size;
  turns_[member.entry].push_back(size_reserved_);
}

bool TarRereader::is_due_soon(size_t entry, uint64_t now) const {
  constexpr uint64_t most_held = uint64_t{256} << 20;
  const auto turns = turns_.find(entry);
  return turns != turns_.end() && turns->second.front() - now <= most_held;
}

void TarRereader::pass(const ArchiveEntry& entry, uint64_t now) {
  const size_t number = entry.number;
  if (!turns_.contains(number) || held_.contains(number) || copies_.contains(number)) return;
  if (const std::optional<FileRange> copy = scratch_.try_claim(entry.size)) {
    if (scratch_.try_write(*copy, 0, reader_->read_whole(entry.size).view()))
      copies_.emplace(number, *copy);
  } else if (is_due_soon(number, now)) {
    held_.emplace(number, reader_->read_whole(entry.size));
  }
}

void TarRereader::read_up_to(size_t entry, uint64_t now) {
  if (!reader_ || reader_->entries_read() > entry) reader_ = std::make_unique<TarReader>(reopen_());
  while (const std::optional<ArchiveEntry> next = reader_->next()) {
    if (next->number == entry) {
      held_.emplace(entry, reader_->read_whole(next->size));
      return;
    }
    pass(*next, now);
  }
  fail("the archive changed while it was read");
}

InputStream TarRereader::fetch(const Member& member) {
  const size_t entry = member.entry;
  std::list<uint64_t>& turns = turns_.at(entry);
  const uint64_t now = turns.front();
  turns.pop_front();
  if (turns.empty()) turns_.erase(entry);
  if (!held_.contains(entry) && !copies_.contains(entry)) read_up_to(entry, now);
  if (turns_.empty()) reader_.reset();

  if (const auto copy = copies_.find(entry); copy != copies_.end()) return copy->second.open();
  if (!is_due_soon(entry, now)) return InputStream(std::move(held_.extract(entry).mapped()));
  Buffer again;
  again.append(held_.at(entry).view());
  return InputStream(std::move(again));
}

}  // namespace profmill::io
