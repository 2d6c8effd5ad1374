#pragma once

#include <span>
#include <string_view>

namespace profmill::fuzz {

/// A parser, and all that is done with what it accepts. It may throw Error, and nothing else.
struct Target {
  std::string_view name;
  void (*run)(std::string_view bytes);
};

std::span<const Target> targets();

/// Returns whether the input was accepted.
bool try_input(const Target& target, std::string_view bytes);

}  // namespace profmill::fuzz
