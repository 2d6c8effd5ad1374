#include "io/parallel_write.h"

#include <exception>
#include <optional>

#include "profmill/error.h"
#include "util/ordered_pipeline.h"

namespace profmill::io {

std::vector<uint64_t> write_in_order(size_t parts,
                                     const std::function<void(size_t, Buffer&)>& encode,
                                     Sink& sink) {
  if (parts == 0) return {};
  if (parts == 1) {  // starting a pipeline would take longer than many small parts do
    Buffer bytes;
    encode(0, bytes);
    sink.write(bytes.view());
    return {0};
  }
  struct Part {
    size_t index = 0;
    Buffer bytes;
    std::exception_ptr error;
  };
  size_t next = 0;
  std::vector<uint64_t> starts;
  uint64_t written = 0;
  ordered_pipeline<Part>(
      [&] { return next < parts ? std::optional(Part{.index = next++}) : std::nullopt; },
      [&](Part& part) {
        try {
          encode(part.index, part.bytes);
        } catch (const Error&) {
          part.error = std::current_exception();
        }
      },
      [&](const Part& part) {
        if (part.error) std::rethrow_exception(part.error);
        sink.write(part.bytes.view());
        starts.push_back(written);
        written += part.bytes.size();
      });
  return starts;
}

}  // namespace profmill::io
