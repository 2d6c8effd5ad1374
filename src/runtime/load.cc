#include "runtime/load.h"

#include "io/codec.h"
#include "io/file.h"
#include "sample/read.h"
#include "util/fail.h"

namespace profmill {

LoadedProfile load_profile(const std::string& path, const Reading& reading,
                           std::shared_ptr<NameTable> names) try {
  io::Decoded decoded = io::decode(io::open_file(path));
  LoadedProfile loaded{.codec = decoded.codec};
  loaded.profile = sample::read_profile(decoded.stream, std::move(names), reading, loaded.warnings);
  sort_hottest_first(loaded.profile);
  for (std::string& warning : loaded.warnings)
    warning = fmt::format("{}: {}", io::shown_input(path), warning);
  return loaded;
} catch (const Error& error) {
  fail("{}: {}", io::shown_input(path), error.what());
}

}  // namespace profmill
