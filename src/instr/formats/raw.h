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

#include "instr/model/parsed_input.h"

namespace profmill::instr {

bool is_raw(std::string_view start);

/// Every run of one program writes the same names, which are slow to inflate and hash, and the same
/// records but for addresses. This keeps what was decoded from them. Thread-safe.
class RawNameCache {
 public:
  struct Names {
    std::unordered_map<uint64_t, NameId> by_hash;
    /// The hash and name of each record in the first file.
    std::vector<std::pair<uint64_t, NameId>> by_record;
  };

  /// `digest` is that of the name section. Null if it is new.
  std::shared_ptr<const Names> find(const std::string& digest) const;
  void add(const std::string& digest, std::shared_ptr<const Names> names);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Names>> programs_;
};

/// Reads every profile in the file: a program writes one, and so does each of its shared libraries.
/// The cache must belong to `names`.
ParsedInput read_raw(std::string_view bytes, NameTable& names, RawNameCache& cache);

}  // namespace profmill::instr
