#include "job/baseline_archive.h"

#include <array>

#include "util/fail.h"
#include "util/threads.h"

namespace profmill {

std::unique_ptr<BaselineArchive> BaselineArchive::of(const Job& job) {
  if (!job.batch || !job.gates.baseline) return nullptr;
  io::FoundFile file{.path = *job.gates.baseline};
  file.place = io::PlaceFinder().find(file.path);
  file.size = file.place.size;
  if (file.place.type != io::Place::Type::file) return nullptr;
  auto archive = std::make_unique<BaselineArchive>(job.reading.max_input_size);
  archive->reader_.look_into(file);
  if (!file.is_archive) return nullptr;

  const auto always = [](const io::FoundFile&) { return true; };
  archive->reader_.list(std::array{&std::as_const(file)}, always, always);
  for (const io::Member& member : archive->reader_.members_of(file))
    archive->members_.emplace(member.path, archive->reader_.member_of(file, member));
  if (!file.error.empty()) fail("{}: {}", file.path, file.error);
  return archive;
}

std::unique_ptr<io::FetchedInput> BaselineArchive::fetch(const std::string& name) {
  const auto member = members_.find(name);
  if (member == members_.end()) return nullptr;
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<io::FetchedInput> input;
  // While it waited for a decoder, this thread could take up another output and need the lock
  // again.
  with_threads(1, [&] {
    reader_.reserve(member->second);
    input = reader_.fetch(member->second);
  });
  return input;
}

}  // namespace profmill
