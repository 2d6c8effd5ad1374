#include "elf/debug_files.h"

#include <filesystem>
#include <vector>

#include "io/codecs/deflate.h"
#include "util/byte_cursor.h"

namespace profmill::elf {
namespace {

namespace fs = std::filesystem;

struct DebugLink {
  std::string name;
  uint32_t checksum = 0;
};

DebugLink debug_link_of(File& binary) {
  const Section* const section = binary.find_section(".gnu_debuglink");
  const std::string_view bytes = section == nullptr ? "" : binary.contents(*section);
  if (bytes.size() <= sizeof(uint32_t)) return {};
  return {std::string(bytes.substr(0, bytes.find('\0'))),
          ByteCursor(bytes.substr(bytes.size() - sizeof(uint32_t))).u32("a checksum")};
}

bool belongs(const std::string& path, const std::string& build_id, const DebugLink& link) try {
  const File candidate(path);
  if (!build_id.empty()) return candidate.build_id() == build_id;
  uint32_t checksum = 0;
  io::open_file(path).for_each_block(
      [&](std::string_view block) { checksum = io::crc32_of(block, checksum); });
  return checksum == link.checksum;
} catch (const Error&) {
  return false;
}

}  // namespace

std::string debug_file_path(std::string_view folder, std::string_view build_id) {
  const std::string hex = hex_of(build_id);
  return fmt::format("{}/.build-id/{}/{}.debug", folder, hex.substr(0, 2),
                     hex.substr(std::min<size_t>(2, hex.size())));
}

std::string find_debug_file(File& binary, std::span<const std::string> folders) {
  const std::string build_id = binary.build_id();
  const DebugLink link = debug_link_of(binary);
  std::vector<std::string> places;
  for (const std::string& folder : folders) {
    if (!build_id.empty()) places.push_back(debug_file_path(folder, build_id));
  }
  std::error_code missing;
  const fs::path real_path = fs::canonical(binary.path(), missing);
  if (const fs::path beside = real_path.parent_path(); !link.name.empty()) {
    places.push_back(beside / link.name);
    places.push_back(beside / ".debug" / link.name);
    for (const fs::path folder : folders) {
      places.push_back(folder / beside.relative_path() / link.name);
      places.push_back(folder / link.name);
    }
  }
  for (const std::string& place : places) {
    if (place != real_path && belongs(place, build_id, link)) return place;
  }
  return "";
}

}  // namespace profmill::elf
