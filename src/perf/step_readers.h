// Reads the steps of a recording, in any of the forms in which it may come.
#pragma once

#include <string_view>

#include "io/input_stream.h"
#include "perf/attribution.h"
#include "profmill/job.h"

namespace profmill::perf {

/// Whether there are profiled binaries, and a file that starts so is a `perf.data` file, the text
/// of `perf script`, or lists of counts.
bool has_steps(std::string_view start, const elf::Binaries* binaries);

/// Throws Error, with the place and cause but without the path, if anything in it is bad.
Recorded read_steps(io::InputStream& stream, const elf::Binaries& binaries, const Reading& reading,
                    Warnings& warnings);

/// The text of `perf script --show-mmap-events -F ip,brstack`, with or without `-F +pid`.
bool is_script_text(std::string_view start);
void read_script_text(io::InputStream& stream, Attribution& attribution, Warnings& warnings);

/// Ranges and branches that another tool has added up: AutoFDO's text, which `simpleperf inject`
/// writes too, or that of `llvm-profgen --skip-symbolization`.
bool is_count_lists(std::string_view start);
void read_count_lists(io::InputStream& stream, std::optional<AddressBase> base,
                      Attribution& attribution);

}  // namespace profmill::perf
