#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/input_stream.h"
#include "profmill/job.h"
#include "profmill/warning.h"
#include "sample/profile.h"

namespace profmill::sample {

/// Reads a whole sample profile in the format that its content shows. Throws Error, with the place
/// and cause but without the path, if any part of it is bad.
Profile read_profile(io::InputStream& stream, std::shared_ptr<NameTable> names,
                     const Reading& reading, Warnings& warnings);

}  // namespace profmill::sample
