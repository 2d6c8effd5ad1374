#pragma once

#include <stdexcept>

namespace profmill {

/// An input or output failed. The message is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The job asks for something that cannot be done. The message says what would work.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace profmill
