#include "job/state/batch_state.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "io/output_file.h"
#include "io/place.h"
#include "io/temporary_file.h"
#include "job/plan/plan.h"
#include "util/fail.h"

namespace profmill {
namespace {

std::vector<std::string> state_files(const std::string& folder) try {
  std::vector<std::string> names;
  if (!io::exists(folder)) return names;
  for (io::FolderEntry& entry : io::list_folder(folder)) {
    if (is_state_name(entry.name)) names.push_back(std::move(entry.name));
  }
  return names;
} catch (const Error& error) {
  fail("{}: {}", folder, error.what());
}

/// `state` first, and then the journals.
std::vector<std::string> stores_in(const std::string& folder) {
  std::vector<std::string> names = state_files(folder);
  std::erase_if(names, [](const std::string& name) { return name.starts_with("lock"); });
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(name != "state", std::string_view(name));
  });
  for (std::string& name : names) name = io::join_path(folder, name);
  return names;
}

/// A result that names a file elsewhere is ignored, since `--prune` would remove that file.
StoreContent read_state(const std::string& path) {
  StoreContent content = read_store(path, StoreKind::state);
  std::erase_if(content.results,
                [](const StoredResult& result) { return !stays_in_folder(result.file); });
  return content;
}

}  // namespace

BatchState::BatchState(const Job& job, const Batch& batch, Warnings& warnings)
    : batch_(batch), folder_(state_folder_of(batch)) {
  if (job.sharding && job.sharding->index)
    shard_suffix_ = fmt::format("-{}-of-{}", *job.sharding->index, job.sharding->count);
  if (!job.dry_run) lock(job);
  for (const std::string& path : stores_in(folder_)) read(path, warnings);
  if (!job.dry_run) io::remove_abandoned_temporaries(batch.folder);
}

/// Shards share the folder with each other, but not with a whole run or a join.
void BatchState::lock(const Job& job) {
  const auto take = [&](const std::string& name, int mode) {
    const std::string path = io::join_path(folder_, name);
    io::create_parent_folders(path);
    const int file =
        locks_.emplace_back(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE)).get();
    if (file < 0) fail("{}: cannot create it: {}", path, io::system_error_text(path));
    if (flock(file, mode | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      fail("{}: another batch is writing to this folder", batch_.folder);
  };
  take("lock", job.is_shard() ? LOCK_SH : LOCK_EX);
  if (job.is_shard()) take("lock" + shard_suffix_, LOCK_EX);
}

void BatchState::read(const std::string& path, Warnings& warnings) {
  using enum StoreContent::Condition;
  StoreContent content = read_state(path);
  for (StoredResult& result : content.results) earlier_[result.name].push_back(std::move(result));
  const bool is_journal = io::split_path(path).second.starts_with("journal");
  is_compact_ &= content.condition == whole && io::split_path(path).second == "state";
  if (batch_.force) return;

  if (content.condition == newer) {
    fail("{}: a newer profmill wrote this state, in version {}; --force starts afresh", path,
         content.version);
  }
  if (content.condition == older)
    warnings.push_back({Warning::Kind::work_redone, {}, path + " is from an older profmill"});
  // A kill may cut a journal's last record short, but its file was not in place yet.
  if (content.condition != damaged || is_journal) return;
  if (batch_.in_place) {
    fail(
        "{} is damaged, so it cannot tell which files are finished; --force processes them all "
        "again",
        path);
  }
  warnings.push_back({Warning::Kind::work_redone, {}, path + " is damaged"});
}

void BatchState::announce(const StoredResult& result) {
  try {
    std::unique_lock lock(mutex_);
    is_compact_ = false;
    if (!journal_) journal_.emplace(io::join_path(folder_, "journal" + shard_suffix_));
    Journal& journal = *journal_;
    lock.unlock();
    journal.append(result, result.replaced_input());
  } catch (const Error&) {
    // Without its record, a file that was processed in place would be processed a second time. Any
    // other output matters more than its record, and `replace` reports a full disk.
    if (result.replaced_input()) throw;
  }
}

void BatchState::replace(std::vector<StoredResult> results) {
  size_t stored = 0;
  for (const auto& [name, of_name] : earlier_) stored += of_name.size();
  if (is_compact_ && stored == results.size()) return;

  std::ranges::sort(results, {},
                    [](const StoredResult& result) { return std::tie(result.name, result.file); });
  const std::string path = state_path_of(batch_);
  write_store(path, StoreKind::state, results);
  // In place, the journal may only go once the state is on the disk.
  if (batch_.in_place &&
      !io::sync_to_disk(io::Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))))
    fail("{}: cannot write it: {}", path, io::system_error_text(path));
  for (const std::string& name : state_files(folder_)) {
    if (name != "state" && name != "lock") unlink(io::join_path(folder_, name).c_str());
  }
}

std::vector<StoredResult> written_outputs(const Batch& batch) {
  std::vector<StoredResult> results;
  for (const std::string& path : stores_in(state_folder_of(batch)))
    std::ranges::move(read_state(path).results, std::back_inserter(results));
  return results;
}

}  // namespace profmill
