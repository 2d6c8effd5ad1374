#include "instr/read.h"

#include "instr/formats/indexed.h"
#include "instr/formats/text.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

bool is_memprof(std::string_view start) {
  return start.starts_with("\x81rforpm\xff") || start.starts_with("---\n") ||
         start.starts_with("---\r\n");
}

bool is_contextual(std::string_view start) {
  return start.starts_with("CTXP") && start.substr(0, 64).find('\0') != std::string_view::npos;
}

}  // namespace

bool is_instr_profile(std::string_view start) {
  return start.starts_with(indexed_magic) || is_raw(start) || is_memprof(start) ||
         is_contextual(start) || is_text(start);
}

Dump read_dump(io::InputStream& stream, NameTable& names, RawNameCache& cache, Warnings& warnings) {
  const Buffer buffer = stream.take_all();
  const std::string_view bytes = buffer.view();
  if (is_memprof(bytes)) require_supported(flag::memprof);
  if (is_contextual(bytes)) fail("contextual profiles are not supported");
  if (bytes.starts_with(indexed_magic)) return read_indexed(bytes, names);
  if (is_raw(bytes)) return read_raw(bytes, names, cache);
  Dump dump = read_text(bytes, names);
  if (ends_within_line(bytes)) warnings.push_back({Warning::Kind::no_final_newline});
  return dump;
}

}  // namespace profmill::instr
