// LLVM's text format for sample profiles.
#pragma once

#include "io/input_stream.h"
#include "io/sink.h"
#include "sample/model/profile.h"

namespace profmill::sample {

/// Appends the functions to `profile`, repeats included. A long input is parsed in parallel while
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

}  // namespace profmill::sample
