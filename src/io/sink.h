#pragma once

#include <string_view>

namespace profmill::io {

/// Where bytes go. Throws Error if they cannot.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::string_view bytes) = 0;
};

}  // namespace profmill::io
