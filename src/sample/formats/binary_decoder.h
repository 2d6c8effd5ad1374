// Reads the pieces that LLVM's binary formats share.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "sample/model/profile.h"
#include "sample/model/tree_builder.h"
#include "util/byte_cursor.h"

namespace profmill::sample::binary {

/// What the indexes in a file stand for.
struct Tables {
  std::vector<NameId> names;
  /// Each ends in the function itself.
  std::vector<std::vector<Frame>> contexts;
  bool has_contexts = false;
  bool has_vtables = false;
  /// Each use of a context copies it, so this keeps a small file from claiming much memory.
  mutable std::atomic<int64_t> frames_left = 0;
};

/// Reads the magic number and checks the version.
/// Returns the version.
uint64_t read_preamble(ByteCursor& in);

/// Returns the number of functions that the summary states. The rest is always recomputed.
uint64_t read_summary(ByteCursor& in);

/// Reads a count and that many NUL-terminated names.
std::vector<NameId> read_names(ByteCursor& in, NameTable& names);

/// Reads NUL-terminated names, up to `limit` of them or the end.
std::vector<NameId> read_strings(ByteCursor& in, size_t limit, NameTable& names);

/// Which fields a record of the metadata section has.
struct MetadataFields {
  bool checksums = false;
  bool attributes = false;
};

class Decoder {
 public:
  Decoder(ByteCursor& in, const Tables& tables, const NameTable& names)
      : in_(in), tables_(tables), builder_(names) {}

  Function read_function();

  /// Returns a function that has no samples, only checksums and attributes.
  Function read_metadata(MetadataFields fields);

  std::vector<Frame> read_context();

  /// Reads the index of a name or context. Returns the name, and sets the callers.
  NameId read_key(std::vector<Frame>& callers);

 private:
  NameId read_name();
  Location read_location();
  Location read_short_location();
  void open_function(Location location, NameId name, uint64_t total);
  void read_body();
  void read_line();
  void read_named_counts(size_t count, Entry entry);
  void read_metadata_body(MetadataFields fields);

  ByteCursor& in_;
  const Tables& tables_;
  TreeBuilder builder_;
};

}  // namespace profmill::sample::binary
