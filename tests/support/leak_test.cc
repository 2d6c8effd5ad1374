#include "support/leak_test.h"

#include <algorithm>
#include <sstream>

#include <zlib.h>

#include "names/name_table.h"

namespace profmill::test {
namespace {

/// Tries each offset, so that it needs no knowledge of the formats.
std::string inflated_blocks(const std::string& bytes) {
  std::string all;
  std::string block(1 << 20, '\0');
  for (size_t at = 0; (at = bytes.find('\x78', at)) != std::string::npos; ++at) {
    uLongf size = block.size();
    if (uncompress(reinterpret_cast<Bytef*>(block.data()), &size,
                   reinterpret_cast<const Bytef*>(&bytes[at]), bytes.size() - at) == Z_OK)
      all.append(block, 0, size);
  }
  return all;
}

}  // namespace

std::string LeakTest::leaks_in(const std::string& paths,
                               const std::vector<std::string>& names) const {
  std::vector<std::string> traces = {"Secret"};
  for (const std::string& name : names) {
    const uint64_t hash = md5_of(name);
    traces.push_back(std::to_string(hash));
    traces.emplace_back(reinterpret_cast<const char*>(&hash), sizeof hash);
  }
  std::string leaks;
  std::istringstream files(output_of(fmt::format("find {} -type f | sort", paths)));
  for (std::string path; std::getline(files, path);) {
    std::string bytes = read(path);
    if (bytes.starts_with("\x28\xb5\x2f\xfd")) bytes = output_of("zstd -dc " + path);
    if (bytes.starts_with("\x1f\x8b")) bytes = output_of("gzip -dc <" + path);
    bytes += inflated_blocks(bytes);
    if (std::ranges::any_of(traces, [&](const std::string& trace) {
          return bytes.find(trace) != std::string::npos;
        }))
      leaks += path + " ";
  }
  return leaks;
}

}  // namespace profmill::test
