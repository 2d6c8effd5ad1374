#include "support/recording.h"

#include "util/buffer.h"

namespace profmill::test {
namespace {

std::string padded(std::string text) {
  text.resize(text.size() / 8 * 8 + 8);
  return text;
}

std::string sized(const std::string& bytes) {
  return numbers(4, {bytes.size()}) + bytes;
}

std::string protobuf(uint64_t field, uint64_t number) {
  Buffer out;
  out.append_uleb(field << 3);
  out.append_uleb(number);
  return std::string(out.view());
}

std::string protobuf(uint64_t field, const std::string& bytes) {
  Buffer out;
  out.append_uleb(field << 3 | 2);
  out.append_string(bytes);
  return std::string(out.view());
}

/// Samples have ip, thread, time, id and period, and other records a trailer.
std::string attr(uint64_t config) {
  return numbers(4, {0, 64}) + numbers(8, {config, 0, 0x147, 0, 1 << 18, 0, 0});
}

}  // namespace

std::string numbers(size_t size, std::initializer_list<uint64_t> values) {
  std::string bytes;
  for (const uint64_t value : values) {
    for (size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  }
  return bytes;
}

RecordingBuilder::RecordingBuilder(Tool tool, std::string architecture) : tool_(tool) {
  features_[6] = sized(padded(std::move(architecture)));
  if (tool != Tool::linux_perf) return;
  features_[12] = numbers(4, {2, 64}) + attr(0) + numbers(4, {0}) + sized(padded("cycles")) +
                  attr(3) + numbers(4, {0}) + sized(padded("misses"));
}

void RecordingBuilder::record(uint32_t type, const std::string& body, uint16_t misc) {
  data += numbers(4, {type}) + numbers(2, {type >= 32768 ? 0U : misc, body.size() + 8}) + body;
}

std::string RecordingBuilder::trailer(uint32_t pid) const {
  return numbers(4, {pid, pid}) + numbers(8, {time, 100});
}

void RecordingBuilder::map(uint32_t pid, uint64_t start, uint64_t size, uint64_t file_offset,
                           const std::string& path) {
  record(1, numbers(4, {pid, pid}) + numbers(8, {start, size, file_offset}) + padded(path) +
                trailer(pid));
}

void RecordingBuilder::fork(uint32_t pid, uint32_t parent) {
  record(7, numbers(4, {pid, parent, pid, parent}) + numbers(8, {time}) + trailer(pid));
}

void RecordingBuilder::sample(uint32_t pid, uint64_t address, uint64_t period, uint32_t event) {
  record(9,
         numbers(8, {address}) + numbers(4, {pid, pid}) + numbers(8, {time, 100 + event, period}));
}

void RecordingBuilder::symbols(const std::string& path, const std::vector<Symbol>& symbols) {
  std::string plain =
      path + '\0' + numbers(4, {2}) + numbers(8, {0x1000}) + numbers(4, {symbols.size()});
  std::string message = protobuf(1, path) + protobuf(2, 2) + protobuf(3, 0x1000) + protobuf(6, "");
  for (const auto& [address, size, name] : symbols) {
    plain += numbers(8, {address}) + numbers(4, {size}) + name + '\0';
    message += protobuf(4, protobuf(1, address) + protobuf(2, size) + protobuf(3, name));
  }
  features_[tool_ == Tool::simpleperf ? 128 : 132] +=
      sized(tool_ == Tool::simpleperf ? plain + numbers(8, {0}) : message);
}

std::string RecordingBuilder::file() const {
  constexpr uint64_t ids = 104;
  constexpr uint64_t attrs = ids + 16;
  constexpr uint64_t records = attrs + 160;
  std::string bits(32, '\0');
  std::string spans;
  std::string payloads;
  for (const auto& [number, payload] : features_) {
    bits[number / 8] = static_cast<char>(bits[number / 8] | 1 << number % 8);
    spans += numbers(
        8, {records + data.size() + 16 * features_.size() + payloads.size(), payload.size()});
    payloads += payload;
  }
  return "PERFILE2" + numbers(8, {104, 80, attrs, 160, records, data.size(), 0, 0}) + bits +
         numbers(8, {100, 101}) + attr(0) + numbers(8, {ids, 8}) + attr(3) +
         numbers(8, {ids + 8, 8}) + data + spans + payloads;
}

}  // namespace profmill::test
