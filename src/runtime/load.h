#pragma once

#include <memory>
#include <string>
#include <vector>

#include "profmill/job.h"
#include "profmill/warning.h"
#include "runtime/kinds.h"

namespace profmill {

struct LoadedProfile {
  AnyProfile profile;
  Codec codec = Codec::none;
  Warnings warnings;
};

/// Reads one file as it is, hottest function first. Errors and warnings name the path.
LoadedProfile load_profile(const std::string& path, const Reading& reading,
                           const std::shared_ptr<NameTable>& names = std::make_shared<NameTable>());

/// The same for a file that is open already.
LoadedProfile load_profile(const std::string& path, io::InputStream stored, const Reading& reading,
                           const std::shared_ptr<NameTable>& names);

/// The same for bytes that are decompressed already. Errors and warnings name no path.
LoadedProfile read_whole(io::InputStream& stream, const Reading& reading,
                         const std::shared_ptr<NameTable>& names);

}  // namespace profmill
