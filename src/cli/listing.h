#pragma once

#include <functional>
#include <string>

#include "io/sink.h"

namespace profmill::cli {

/// Writes text for a person or a script to a file, whole or not at all, or to standard output if
/// the path is `-`. A last suffix such as `.gz` compresses it. A reader that stops early, as `head`
/// does, is no error.
void write_listing(const std::string& path, const std::function<void(io::Sink&)>& render);

}  // namespace profmill::cli
