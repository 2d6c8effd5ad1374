#include "cli/listing.h"

#include "io/codec.h"
#include "io/output_file.h"

namespace profmill::cli {

void write_listing(const std::string& path, const std::function<void(io::Sink&)>& render) try {
  io::OutputFile file(path);
  io::CompressingSink sink(io::codec_of_path(path), file);
  render(sink);
  sink.finish();
  file.commit();
} catch (const io::ClosedPipe&) {
  return;
}

}  // namespace profmill::cli
