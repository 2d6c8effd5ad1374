// The format that an instrumented program writes: a copy of its memory.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "instr/formats/raw_layout.h"
#include "instr/model/parsed_input.h"
#include "profile/accumulating.h"

namespace profmill::instr {

/// Every run of one program writes the same names, which are slow to inflate and hash, and the same
/// records but for addresses. This keeps what was decoded from them. Thread-safe.
class RawNameCache {
 public:
  struct Names {
    std::unordered_map<uint64_t, NameId> by_hash;
    /// The hash and name of each record in the first file.
    std::vector<std::pair<uint64_t, NameId>> by_record;
    /// The records of a correlated profile, which are in its binary.
    std::vector<RawRecord> correlated;
  };

  /// `key` stands for the name section, or for the binary. Null if it is new.
  std::shared_ptr<const Names> find(const std::string& key) const;
  void add(const std::string& key, std::shared_ptr<const Names> names);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Names>> programs_;
};

/// What a reader has beside the bytes. The cache must belong to the setup's names.
struct ReadContext {
  const AccumulatorSetup& setup;
  RawNameCache& cache;
  Warnings& warnings;

  NameTable& names() const { return *setup.names; }
  void warn_once(const Warning& warning) const {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }
};

/// Reads every profile in the file: a program writes one, and so does each of its shared libraries.
ParsedInput read_raw(std::string_view bytes, const ReadContext& context);

}  // namespace profmill::instr
