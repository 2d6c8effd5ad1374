#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/output_file.h"
#include "job/destination.h"
#include "job/kinds.h"

namespace profmill {

/// The files of an output, written whole but not yet in place.
struct PendingOutput {
  explicit PendingOutput(const std::string& path) : profile(path) {}

  io::OutputFile profile;
  std::optional<io::OutputFile> imports;

  /// Empty for a file that is not written, and for a stream.
  std::string profile_digest() const { return profile.is_regular() ? profile.digest() : ""; }
  std::string imports_digest() const {
    return imports && imports->is_regular() ? imports->digest() : "";
  }

  void commit();
};

/// Both take a profile that has been fitted to the format.
void encode(const AnyProfile& profile, const Destination& to, io::Sink& sink);
std::unique_ptr<PendingOutput> write_output(const AnyProfile& profile, const Destination& to);

/// The size that the file would have.
uint64_t output_size(AnyProfile profile, const Destination& to);

}  // namespace profmill
