// A batch whose `--out-dir` is named like an archive. Its outputs become members, and the archive
// is one file like any other: it appears whole, or the old one stays.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/archives/writer.h"
#include "io/output_file.h"
#include "job/plan/plan.h"
#include "job/state/store.h"

namespace profmill {

class OutputArchive {
 public:
  /// A shard puts its outputs in a tar file beside its part instead.
  explicit OutputArchive(const Plan& plan);

  /// Takes the output whose path, as the ledger gives it, is `path`. Thread-safe.
  void add(const std::string& path, std::string_view bytes);

  /// For a join. Throws Error unless the shard's tar file has the outputs that its part lists.
  void add_from_shard(size_t index, std::span<const StoredResult> part);

  void commit();

  /// Commits if the whole batch has succeeded. An archive that lacked an output would lose the old
  /// one's member. Otherwise, and on failure, notes in the ledgers that nothing is written.
  void commit_if_whole(Outcome& outcome);

 private:
  const Plan& plan_;
  std::string path_;
  io::OutputFile file_;
  io::ArchiveWriter writer_;
};

}  // namespace profmill
