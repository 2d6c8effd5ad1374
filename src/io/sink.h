#pragma once

#include <string_view>

#include "util/buffer.h"

namespace profmill::io {

/// Where bytes go. Throws Error if they cannot.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::string_view bytes) = 0;
};

struct BufferSink : Sink {
  void write(std::string_view more) override { bytes.append(more); }

  Buffer bytes;
};

}  // namespace profmill::io
