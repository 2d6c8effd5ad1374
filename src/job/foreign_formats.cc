#include "job/foreign_formats.h"

#include <algorithm>
#include <array>

#include "perf/header.h"
#include "util/fail.h"
#include "util/pattern.h"
#include "util/strings.h"

namespace profmill {
namespace {

using Bytes = std::string_view;

Bytes first_line(Bytes start) {
  consume(start, byte_order_mark);
  start = start.substr(0, 4096);
  return trim(take_until(start, "\n"));
}

/// Either a heading, or a branch: two places of three fields each, and two counts.
bool is_bolt_data(Bytes start) {
  const Bytes line = first_line(start);
  if (line == "boltedcollection" || line == "no_lbr" || line.starts_with("no_lbr ")) return true;
  if (line.size() < 2 || !is_digit(line[0]) || line[1] != ' ') return false;
  static const Pattern branch("^[0-5] .+ [0-9a-f]+ [0-5] .+ [0-9a-f]+ [0-9]+ [0-9]+$");
  return branch.matches(line);
}

/// It starts with the heading that `--header` prints, or with a record of a mapping or a task.
bool is_perf_script_text(Bytes start) {
  const Bytes line = first_line(start);
  if (line == "# ========") return start.substr(0, 64).find("# captured on") != Bytes::npos;
  return line.substr(0, 64).find("PERF_RECORD_") != Bytes::npos && line.find(' ') != Bytes::npos;
}

bool is_yaml(Bytes start) {
  return first_line(start) == "---";
}

/// A protobuf message that soon has a type of sample: field 1, made of two small numbers.
bool is_pprof(Bytes start) {
  const size_t type = start.substr(0, 64).find("\x0a\x04\x08");
  return type != Bytes::npos && start.size() > type + 4 && start[type + 4] == '\x10';
}

struct ForeignFormat {
  bool (*recognises)(Bytes start);
  const char* refusal;
};

// clang-format off
constexpr auto formats = std::to_array<ForeignFormat>({
    {perf::is_recording,
     "it is a perf.data recording; to make a profile of it, use merge with --profiled-binary, and to "
     "total it, use profmill hotspots"},
    {is_perf_script_text,
     "it is the text of perf script; to make a profile of it, use merge with --profiled-binary"},
    {[](Bytes start) { return start.substr(0, 64).find("simpleperf:") != Bytes::npos && start[0] == '\n'; },
     "simpleperf's branch lists are not supported; convert them with simpleperf inject --output autofdo"},
    {is_bolt_data,
     "BOLT's .fdata profiles are not supported; merge them with merge-fdata"},
    {[](Bytes start) { return is_yaml(start) && start.find("binary-name:") != Bytes::npos; },
     "BOLT's YAML profiles are not supported; merge them with merge-fdata"},
    {[](Bytes start) { return is_yaml(start) || start.starts_with("\x81rforpm\xff"); },
     "raw and YAML MemProf profiles are not supported; index them with llvm-profdata merge first"},
    {[](Bytes start) {
       return start.starts_with("CTXP") && start.substr(0, 64).find('\0') != Bytes::npos;
     },
     "contextual profiles are not supported; use llvm-ctxprof-util"},
    {is_pprof,
     "Go's pprof profiles are not supported; merge them with go tool pprof -proto"},
});
// clang-format on

}  // namespace

void refuse_foreign_format(std::string_view start) {
  for (const ForeignFormat& format : formats) {
    if (format.recognises(start)) throw Error(format.refusal);
  }
}

}  // namespace profmill
