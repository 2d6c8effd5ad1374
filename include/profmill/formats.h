// The kinds, formats and codecs of profiles, and exact shares.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace profmill {

enum class ProfileKind : uint8_t { sample, instr, gcda };

/// For instrumentation profiles, both `binary` and `extbinary` mean the indexed format. `gcda`
/// cannot be asked for: it is the one format of GCC's counters.
enum class Format : uint8_t { text, extbinary, binary, gcov, gcda };

constexpr std::string_view name_of(Format format) {
  return std::array{"text", "extbinary", "binary", "gcov", "gcda"}.at(static_cast<size_t>(format));
}

enum class Codec : uint8_t { none, gzip, bzip2, xz, zstd };

constexpr std::string_view name_of(Codec codec) {
  return std::array{"none", "gzip", "bzip2", "xz", "zstd"}.at(static_cast<size_t>(codec));
}

/// The values are those in the file's header.
enum class GcovVersion : uint32_t { legacy = 0x3430372a, v1 = 1, v2 = 2, v3 = 3 };

constexpr std::string_view name_of(GcovVersion version) {
  switch (version) {
    case GcovVersion::legacy:
      return "legacy";
    case GcovVersion::v1:
      return "1";
    case GcovVersion::v2:
      return "2";
    case GcovVersion::v3:
      return "3";
  }
  return "";
}

inline constexpr unsigned oldest_gcc_release = 7;
inline constexpr unsigned newest_gcc_release = 16;

/// Each release of GCC, from 7 on, reads exactly one version.
constexpr GcovVersion gcov_version_for(unsigned gcc_release) {
  if (gcc_release <= 11) return GcovVersion::v1;
  return gcc_release <= 15 ? GcovVersion::v2 : GcovVersion::v3;
}

/// Of indexed instrumentation profiles.
inline constexpr unsigned oldest_indexed_version = 4;
inline constexpr unsigned newest_indexed_version = 14;

/// A share from 0% to 100%, held exactly.
struct Percent {
  static constexpr uint64_t whole = 1'000'000'000;
  uint64_t billionths = 0;

  double fraction() const { return static_cast<double>(billionths) / whole; }
};

}  // namespace profmill
