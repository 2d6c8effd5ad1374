// Reading and writing instrumentation profiles, through the table of their formats.
#pragma once

#include "instr/formats/raw.h"
#include "io/input_stream.h"
#include "io/sink.h"
#include "profile/pass.h"

namespace profmill::instr {

/// Reads a whole profile in the format that its content shows. Throws Error, with the place and
/// cause but without the path, if anything in it is bad.
ParsedInput read_input(io::InputStream& stream, NameTable& names, RawNameCache& cache,
                       Warnings& warnings);

/// Says once what the format cannot hold, and throws where that would make the profile wrong. For
/// text, leaves the functions in name order.
void fit_to_format(Profile& profile, const Target& target, Warnings& warnings);

void write_profile(const Profile& profile, const Target& target, io::Sink& sink);

}  // namespace profmill::instr
