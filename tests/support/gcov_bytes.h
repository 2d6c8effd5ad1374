// Pieces of gcov files that no text profile can give.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

namespace profmill::test {

std::string words(std::initializer_list<uint32_t> values);

/// The legacy file, which has no module yet, with one that has one import and one compiler flag.
std::string gcov_with_module(const std::string& legacy_file, const std::string& path,
                             const std::string& imported, const std::string& flag = "-O2");

/// Version 3, with one function `f` from `file`.
std::string gcov_version_3(const std::string& file, std::optional<uint32_t> timestamp);

}  // namespace profmill::test
