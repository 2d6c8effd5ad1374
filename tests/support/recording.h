#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace profmill::test {

/// Each value as `size` little-endian bytes.
std::string numbers(size_t size, std::initializer_list<uint64_t> values);

/// Writes a perf.data file record by record. Its events are cpu-cycles and cache-misses.
class RecordingBuilder {
 public:
  enum class Tool : uint8_t { simpleperf, simpleperf_protobuf, linux_perf };

  struct Symbol {
    uint64_t address;
    uint64_t size;
    std::string name;
  };

  explicit RecordingBuilder(Tool tool = Tool::simpleperf, std::string architecture = "aarch64");

  /// Records get this time until it is set again.
  uint64_t time = 1;
  std::string data;

  void record(uint32_t type, const std::string& body, uint16_t misc = 2);
  void map(uint32_t pid, uint64_t start, uint64_t size, uint64_t file_offset,
           const std::string& path);
  void fork(uint32_t pid, uint32_t parent);
  void sample(uint32_t pid, uint64_t address, uint64_t period, uint32_t event = 0);

  /// An ELF file whose code starts at address 0x1000 and file offset 0.
  void symbols(const std::string& path, const std::vector<Symbol>& symbols);

  std::string file() const;

 private:
  std::string trailer(uint32_t pid) const;

  Tool tool_;
  std::map<size_t, std::string> features_;
};

}  // namespace profmill::test
