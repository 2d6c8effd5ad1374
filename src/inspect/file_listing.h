// What `show` and `order` print about one file.
#pragma once

#include <string>

#include "instr/inspect/listing.h"
#include "io/sink.h"
#include "profmill/profile.h"

namespace profmill {

/// What asks `show` for llvm-profdata's output in place of its own overview.
struct LlvmListing {
  /// An option of llvm-profdata is given, or the program runs under that name.
  bool is_asked_for = false;
  instr::ListingOptions instr;
  /// The last option that was given and that only instrumentation profiles have.
  std::string instr_option;
  /// For sample profiles.
  bool json = false;
  bool sections = false;
};

// Each of these returns its warnings. Its errors name the file.

Warnings show_file(const std::string& path, const Reading& reading, const ShowOptions& options,
                   const LlvmListing& llvm, io::Sink& out);

Warnings order_file(const std::string& path, const Reading& reading, size_t test_traces,
                    io::Sink& out);

}  // namespace profmill
