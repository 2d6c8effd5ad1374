#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>

#include "io/archives/tar_reader.h"
#include "io/scratch_file.h"

namespace profmill::io {

/// Fetches members from a compressed tar file that were not kept when it was listed.
///
/// The file can only be read from its start, so members that are passed before their turn go to the
/// scratch file. If that has no room, those whose turn comes soon are held in memory. The stored
/// order then still takes one pass, and any other order at most one for each 256 MiB.
class TarRereader {
 public:
  TarRereader(std::function<InputStream()> reopen, ScratchFile& scratch)
      : reopen_(std::move(reopen)), scratch_(scratch) {}

  /// See `Archive`.
  void reserve(const Member& member);
  InputStream fetch(const Member& member);

 private:
  bool is_due_soon(size_t entry, uint64_t now) const;
  void pass(const ArchiveEntry& entry, uint64_t now);
  void read_up_to(size_t entry, uint64_t now);

  std::function<InputStream()> reopen_;
  ScratchFile& scratch_;
  std::unique_ptr<TarReader> reader_;
  /// By entry, when it will be fetched. Time is counted in the bytes fetched by then.
  std::map<size_t, std::list<uint64_t>> turns_;
  uint64_t size_reserved_ = 0;
  std::map<size_t, Buffer> held_;
  std::map<size_t, FileRange> copies_;
};

}  // namespace profmill::io
