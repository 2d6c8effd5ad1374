#include "runtime/load.h"

#include "io/archive.h"
#include "io/codec.h"
#include "io/file.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill {

LoadedProfile read_whole(io::InputStream& stream, const Reading& reading,
                         const std::shared_ptr<NameTable>& names) {
  LoadedProfile loaded;
  AnyAccumulator accumulator(names, {.shards = worker_count(), .single_input = true});
  AnyAccumulator::Part part = accumulator.read(stream, reading, {}, loaded.warnings);
  if (accumulator.admit(part, ""))
    for_each_index(worker_count(), 1, [&](size_t shard) { accumulator.fold(part, shard); });
  loaded.profile = std::move(accumulator).finish(loaded.warnings);
  return loaded;
}

LoadedProfile load_profile(const std::string& path, const Reading& reading,
                           const std::shared_ptr<NameTable>& names) {
  const auto open = [&] {
    try {
      return io::open_file(path);
    } catch (const Error& error) {
      fail("{}: {}", io::shown_input(path), error.what());
    }
  };
  return load_profile(path, open(), reading, names);
}

LoadedProfile load_profile(const std::string& path, io::InputStream stored, const Reading& reading,
                           const std::shared_ptr<NameTable>& names) try {
  io::Decoded decoded = io::decode(std::move(stored));
  if (io::is_archive(decoded.stream.peek(io::InputStream::block_size)))
    fail("it is an archive; merge it into one profile first");
  LoadedProfile loaded = read_whole(decoded.stream, reading, names);
  loaded.codec = decoded.codec;
  for (Warning& warning : loaded.warnings) warning.file = io::shown_input(path);
  return loaded;
} catch (const Error& error) {
  fail("{}: {}", io::shown_input(path), error.what());
}

}  // namespace profmill
