#pragma once

#include <memory>
#include <string>

#include "io/output_file.h"
#include "job/destination.h"
#include "job/kinds.h"

namespace profmill {

class OutputArchive;

/// The files of an output, written whole but not yet in place.
class PendingOutput {
 public:
  virtual ~PendingOutput() = default;

  /// Empty for a file that is not written, and for a stream.
  virtual std::string profile_digest() const = 0;
  virtual std::string imports_digest() const = 0;

  virtual void commit() = 0;
};

/// These take a profile that has been fitted to the format.
void encode(const AnyProfile& profile, const Destination& to, io::Sink& sink);
std::unique_ptr<PendingOutput> write_output(const AnyProfile& profile, const Destination& to);
std::unique_ptr<PendingOutput> write_output(const AnyProfile& profile, const Destination& to,
                                            OutputArchive& archive);

/// The size that the file would have.
uint64_t output_size(AnyProfile profile, const Destination& to);

}  // namespace profmill
