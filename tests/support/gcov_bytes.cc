#include "support/gcov_bytes.h"

#include "support/program_test.h"
#include "util/buffer.h"

namespace profmill::test {
namespace {

using namespace std::string_literals;

uint32_t size_of(const std::string& text) {
  return static_cast<uint32_t>(text.size());
}

std::string padded(std::string text) {
  text.resize(text.size() / 4 * 4 + 4);
  return words({size_of(text) / 4}) + text;
}

}  // namespace

std::string words(std::initializer_list<uint32_t> values) {
  Buffer bytes;
  for (const uint32_t value : values) bytes.append_u32(value);
  return std::string(bytes.view());
}

std::string gcov_with_module(const std::string& legacy_file, const std::string& path,
                             const std::string& imported, const std::string& flag) {
  const std::string module =
      padded(path) + words({0, 1, 64, 1, 0, 0, 0, 0, 0, 1}) + padded(imported) + padded(flag);
  return replaced(legacy_file, words({0xae000000, 1, 0}), words({0xae000000, 15, 1}) + module);
}

std::string gcov_version_3(const std::string& file, std::optional<uint32_t> timestamp) {
  return "adcg" + words({3, 0, 0xaa000000, 0, 1, size_of(file) + 1}) + file + '\0' + words({2, 1}) +
         '\0' + words({0xffffffff, 2}) + "f\0"s + words({0, 0xac000000, 0, 1, 7, 0}) +
         (timestamp ? words({*timestamp, 0}) : "") + words({1, 1, 0, 0x10000, 0, 9, 0}) +
         words({0xae000000, 0, 0, 0xaf000000, 384}) + std::string(1536, '\0');
}

}  // namespace profmill::test
