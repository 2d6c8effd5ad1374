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

void TarRereader::read_up_to(size_t entry, uint64_t now) {
  if (!reader_ || reader_->entries_read() > entry) reader_ = std::make_unique<TarReader>(reopen_());
  while (reader_->entries_read() <= entry) {
    const std::optional<ArchiveEntry> next = reader_->next();
    if (!next) fail("the archive changed while it was read");
    if ((next->number == entry || is_due_soon(next->number, now)) && !held_.contains(next->number))
      held_.emplace(next->number, reader_->read_whole(next->size));
  }
}

Buffer TarRereader::fetch(const Member& member) {
  std::list<uint64_t>& turns = turns_.at(member.entry);
  const uint64_t now = turns.front();
  turns.pop_front();
  if (turns.empty()) turns_.erase(member.entry);
  if (!held_.contains(member.entry)) read_up_to(member.entry, now);
  if (turns_.empty()) reader_.reset();

  if (!is_due_soon(member.entry, now)) return std::move(held_.extract(member.entry).mapped());
  Buffer copy;
  copy.append(held_.at(member.entry).view());
  return copy;
}

}  // namespace profmill::io
