#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>

#include "io/archives/tar_reader.h"

namespace profmill::io {

/// Fetches members from a compressed tar file when there was no room on disk to keep them.
///
/// The file can only be read from its start. Members that are passed on the way are held in memory
/// if their turn comes soon. So fetching in the stored order takes one pass, and any other order
/// takes at most one for each 256 MiB.
class TarRereader {
 public:
  explicit TarRereader(std::function<InputStream()> reopen) : reopen_(std::move(reopen)) {}

  /// See `Archive`.
  void reserve(const Member& member);
  Buffer fetch(const Member& member);

 private:
  bool is_due_soon(size_t entry, uint64_t now) const;
  void read_up_to(size_t entry, uint64_t now);

  std::function<InputStream()> reopen_;
  std::unique_ptr<TarReader> reader_;
  /// By entry, when it will be fetched. Time is counted in the bytes fetched by then.
  std::map<size_t, std::list<uint64_t>> turns_;
  uint64_t size_reserved_ = 0;
  std::map<size_t, Buffer> held_;
};

}  // namespace profmill::io
