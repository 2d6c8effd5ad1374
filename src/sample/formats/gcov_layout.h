// The numbers of GCC's AutoFDO format.
#pragma once

#include <cstdint>
#include <string_view>

#include "profmill/job.h"

namespace profmill::sample::gcov {

inline constexpr std::string_view magic = "adcg";
inline constexpr std::string_view big_endian_magic = "gcda";

inline constexpr uint32_t summary_tag = 0xa8000000;
inline constexpr uint32_t names_tag = 0xaa000000;
inline constexpr uint32_t functions_tag = 0xac000000;
inline constexpr uint32_t modules_tag = 0xae000000;
inline constexpr uint32_t working_set_tag = 0xaf000000;

/// The kind of histogram that every call target is marked with.
inline constexpr uint32_t call_target_kind = 7;

/// As a name's index into the table of source files.
inline constexpr uint32_t no_file = 0xffffffff;

/// Whether strings are padded to whole words, with their size given in words.
inline bool pads_strings(GcovVersion version) {
  return version == GcovVersion::legacy || version == GcovVersion::v1;
}

}  // namespace profmill::sample::gcov
