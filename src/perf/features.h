// The optional sections of a perf.data file.
#pragma once

#include <cstddef>

#include "perf/header.h"
#include "util/byte_cursor.h"

namespace profmill::perf {

namespace feature {
inline constexpr size_t build_ids = 2;
inline constexpr size_t architecture = 6;
inline constexpr size_t event_descriptions = 12;
inline constexpr size_t directory = 24;
inline constexpr size_t files = 128;
inline constexpr size_t meta_info = 129;
inline constexpr size_t files_protobuf = 132;
}  // namespace feature

/// Features that are not needed are ignored.
void read_feature(uint64_t number, ByteCursor in, Header& header);

}  // namespace profmill::perf
