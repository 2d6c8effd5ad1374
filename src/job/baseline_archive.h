#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "io/input_reader.h"
#include "profmill/job.h"

namespace profmill {

/// A batch's baseline that is an archive. As in a folder, each output meets the member of its name.
class BaselineArchive {
 public:
  /// Null if the job has no such baseline. Throws Error if the archive is damaged.
  static std::unique_ptr<BaselineArchive> of(const Job& job);

  explicit BaselineArchive(uint64_t max_member_size) : reader_(max_member_size) {}

  /// Null if there is no such member. Thread-safe.
  std::unique_ptr<io::FetchedInput> fetch(const std::string& name);

 private:
  io::InputReader reader_;
  std::map<std::string, io::FoundFile> members_;
  std::mutex mutex_;
};

}  // namespace profmill
