#include "io/output_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "io/folder.h"
#include "io/output_file.h"
#include "util/digest.h"
#include "util/fail.h"

namespace profmill::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(std::string_view action, const std::string& path) {
  fail("{}: cannot {} it: {}", path, action, system_error_text(path));
}

}  // namespace

OutputFolder::OutputFolder(std::string path, bool marks_files)
    : path_(std::move(path)), marks_files_(marks_files), exists_(exists(path_)) {
  const Place place = PlaceFinder().find(path_);
  if (exists_ && place.type != Place::Type::folder)
    fail("{}: the result is a folder, and this is none", path_);
  create_parent_folders(place.real_path);
  // A folder that exists may be all that is writable, or be a file system of its own.
  TemporaryFile& temporary =
      temporary_.emplace(exists_ ? join_path(place.real_path, "files") : place.real_path);
  if (temporary.descriptor() < 0) fail_to("write to", path_);
  new_files_ = join_path(temporary.folder(), "new");
  old_files_ = join_path(temporary.folder(), "old");
  create_parent_folders(new_files_ + "/");
}

void OutputFolder::add(const std::string& relative_path, std::string_view bytes) {
  const std::string target = join_path(path_, relative_path);
  const std::string waiting = join_path(new_files_, relative_path);
  std::shared_lock no_signal_removes_the_folder = delay_abandoning();
  create_parent_folders(waiting);
  Descriptor file(open(waiting.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
  no_signal_removes_the_folder.unlock();
  if (file.get() < 0) fail_to("create", target);
  struct stat old{};
  const bool replaces = exists_ && stat(target.c_str(), &old) == 0;
  if (replaces) take_owner_and_mode(file, old);
  if (marks_files_) mark_as_output(file);
  if (!write_all(file, bytes) || (replaces && !sync_to_disk(file)) || close(file.release()) != 0)
    fail_to("write", target);
  std::string digest = digest_of_bytes(bytes);
  const std::scoped_lock lock(mutex_);
  digests_[relative_path] = std::move(digest);
}

std::string OutputFolder::digest() const {
  return digest_of_files(digests_);
}

void OutputFolder::commit() {
  const auto no_signal_stops_this = delay_abandoning();
  if (exists_) return move_files();
  if (std::rename(new_files_.c_str(), PlaceFinder().find(path_).real_path.c_str()) != 0)
    fail_to("create", path_);
}

void OutputFolder::move_files() {
  create_parent_folders(old_files_ + "/");
  struct Move {
    std::string target;
    std::string old;
    bool replaces = false;
  };
  std::vector<Move> done;
  try {
    for (const auto& [relative_path, digest] : digests_) {
      Move move{join_path(path_, relative_path),
                join_path(old_files_, std::to_string(done.size()))};
      create_parent_folders(move.target);
      // Without hard links, the old file cannot be put back, but it is still replaced whole.
      move.replaces = link(move.target.c_str(), move.old.c_str()) == 0 || errno != ENOENT;
      if (std::rename(join_path(new_files_, relative_path).c_str(), move.target.c_str()) != 0)
        fail_to("replace", move.target);
      done.push_back(std::move(move));
    }
  } catch (...) {
    std::error_code first_error_counts;
    for (const auto& [target, old, replaces] : done) {
      if (replaces) fs::rename(old, target, first_error_counts);
      if (!replaces) fs::remove(target, first_error_counts);
    }
    throw;
  }
}

}  // namespace profmill::io
