// Writes the pieces that LLVM's binary formats share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/sink.h"
#include "sample/model/profile.h"
#include "sample/model/summary.h"
#include "util/buffer.h"

namespace profmill::sample::binary {

void write_summary(const Summary& summary, Buffer& out);

/// Writes the names with a NUL after each, and throws for a name that holds one. Returns whether
/// any `has_unique_suffix`.
bool write_strings(std::span<const NameId> strings, const NameTable& names, io::Sink& sink);

std::vector<const Function*> pointers_to(const std::vector<Function>& functions);

/// Encodes with the indexes that the profile's names and contexts have in the file's tables.
class Encoder {
 public:
  Encoder(const Profile& profile, bool can_hold_vtables);

  const Summary& summary() const { return summary_; }
  bool has(EntryKind kind) const { return inventory_.has(kind); }

  /// The name table.
  const std::vector<NameId>& names() const { return inventory_.names; }

  /// The context table: the profile's functions by key, or none if it has no contexts.
  const std::vector<const Function*>& contexts() const { return contexts_; }

  /// Returns where each starts. Throws for a line offset that the format cannot hold.
  std::vector<uint64_t> write_functions(std::span<const Function* const> functions,
                                        io::Sink& sink) const;

  void write_key(const Function& function, Buffer& out) const;
  void write_context(const Function& function, Buffer& out) const;
  void write_metadata(const Entry& function, bool with_attributes, Buffer& out) const;

 private:
  void write_name(NameId name, Buffer& out) const { out.append_uleb(name_index_[index_of(name)]); }
  [[noreturn]] void refuse_offset(Location location, NameId owner) const;
  void write_short_location(Location location, NameId owner, Buffer& out) const;
  void write_body(const Entry& function, std::vector<const Entry*>& targets, Buffer& out) const;
  void write_vtables(const Entry& function, Siblings vtables, Buffer& out) const;

  const Profile& profile_;
  Inventory inventory_;
  Summary summary_;
  bool with_vtables_ = false;
  std::vector<uint32_t> name_index_;
  std::vector<const Function*> contexts_;
  /// By the function's place in the profile.
  std::vector<size_t> context_index_;
};

}  // namespace profmill::sample::binary
