// What a batch has written, so that the next run can leave it alone. docs/batch.md has the format.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/file.h"
#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

/// A journal in the output folder. A record is appended once its output is in place, so a kill at
/// any moment costs at most the outputs that were in flight.
class ResumeState {
 public:
  /// Unless `read_only`, creates the folder, locks it against other runs and removes what a killed
  /// run left behind.
  /// Each shard has a journal and a lock of its own, told apart by `suffix`.
  ResumeState(const Batch& batch, const std::string& suffix, bool read_only,
              std::vector<std::string>& warnings);

  /// The ledger of the output `name`, if it was made with this fingerprint and is still as written.
  std::optional<Ledger> find(const std::string& name, const std::string& fingerprint) const;

  /// Thread-safe.
  void add(const std::string& name, const std::string& fingerprint, const Ledger& ledger);

  /// Rewrites the journal with only the last record of each output.
  void compact();

 private:
  struct Record {
    /// The file within the output folder, and the digest of its bytes.
    std::string file;
    std::string content;
    std::string fingerprint;
    std::string ledger;
  };

  void lock(const std::string& suffix);
  /// Returns whether the journal can be appended to as it is.
  bool read(std::vector<std::string>& warnings);
  void rewrite();
  std::string content_of(const std::string& file) const;
  static std::string encode(const std::string& name, const Record& record);

  bool force_;
  std::filesystem::path folder_;
  std::string journal_path_;
  io::Descriptor lock_;
  io::Descriptor journal_;
  std::mutex mutex_;
  std::map<std::string, Record> records_;
  bool appended_ = false;
};

}  // namespace profmill
