#include "io/parallel_write.h"

#include <exception>
#include <optional>

#include "profmill/error.h"
#include "util/ordered_pipeline.h"

namespace profmill::io {

void write_in_order(size_t parts, const std::function<void(size_t, Buffer&)>& encode, Sink& sink) {
  struct Part {
    size_t index = 0;
    Buffer bytes;
    std::exception_ptr error;
  };
  size_t next = 0;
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
      });
}

}  // namespace profmill::io
