// The reader and writer of each format. A reader appends the functions to `profile`, repeats
// included.
#pragma once

#include <string>
#include <string_view>

#include "io/input_stream.h"
#include "io/sink.h"
#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// LLVM's text format. A long input is parsed in parallel while
/// the rest is still being decompressed.
void read_text(io::InputStream& stream, Profile& profile, Warnings& warnings);

struct TextStyle {
  /// Ends each function that has no inlinees with ` !Flat`.
  bool flat_marks = false;
  /// Leaves out the space that LLVM puts at the end of a vtable line.
  bool trim_lines = false;
  /// The text is for people, and need not read back.
  bool any_name = false;
};

/// Writes the functions in their order. Throws for a name that would not read back as itself.
void write_text(const Profile& profile, TextStyle style, io::Sink& sink);

/// LLVM's extensible binary format is a table of sections, each with its flags. `max_size` bounds
/// what compressed sections may grow to.
void read_extbinary(std::string_view bytes, uint64_t max_size, Profile& profile,
                    Warnings& warnings);

/// Writes the functions in their order, laid out and flagged as the properties say.
void write_extbinary(const Profile& profile, io::Sink& sink);

/// LLVM's raw binary format is a summary, the names and the functions, with no flags.
void read_raw_binary(std::string_view bytes, Profile& profile);

/// Writes the functions in their order. They must have no contexts.
void write_raw_binary(const Profile& profile, io::Sink& sink);

/// GCC's AutoFDO format.
void read_gcov(std::string_view bytes, Profile& profile, Warnings& warnings);

/// The profile must have been through `fit_to_gcov`, and have its functions in name order.
void write_gcov(const Profile& profile, GcovVersion version, io::Sink& sink);

/// The `.imports` file that goes with the legacy version's module groups.
std::string imports_text(const Profile& profile);

}  // namespace profmill::sample
