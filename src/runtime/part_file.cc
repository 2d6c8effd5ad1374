#include "runtime/part_file.h"

#include "io/codec.h"
#include "io/output_file.h"
#include "util/byte_cursor.h"
#include "util/strings.h"

namespace profmill {
namespace {

constexpr std::string_view first_line = "profmill part 1\n";

std::string path_of(const Sharding& sharding, size_t index) {
  return fmt::format("{}/{}-of-{}.part", sharding.parts_folder, index, sharding.count);
}

}  // namespace

void write_part(const Sharding& sharding, size_t index, const std::string& fingerprint,
                const std::vector<std::string>& content) {
  const std::string path = path_of(sharding, index);
  io::create_parent_folders(path);
  io::OutputFile file(path);
  io::CompressingSink sink(Codec::zstd, file);
  Buffer head;
  head.append(first_line);
  head.append_string(fingerprint);
  head.append_uleb(content.size());
  for (const std::string& piece : content) head.append_uleb(piece.size());
  sink.write(head.view());
  for (const std::string& piece : content) sink.write(piece);
  sink.finish();
  file.commit();
}

std::vector<std::string> read_part(const Sharding& sharding, size_t index,
                                   const std::string& fingerprint) try {
  if (!io::identity_of(path_of(sharding, index))) fail("it is missing");
  const Buffer bytes = io::decode(io::open_file(path_of(sharding, index))).stream.take_all();
  std::string_view rest = bytes.view();
  if (!consume(rest, first_line)) fail("it is no part that this profmill can read");
  ByteCursor in(rest);
  if (in.string("the fingerprint") != fingerprint)
    fail("it is stale: the inputs, the options or profmill have changed since");
  std::vector<uint64_t> sizes(in.plausible(in.uleb("the part"), 1, "the number of pieces"));
  for (uint64_t& size : sizes) size = in.uleb("the part");
  std::vector<std::string> content;
  content.reserve(sizes.size());
  for (const uint64_t size : sizes) content.emplace_back(in.bytes(size, "the part"));
  return content;
} catch (const Error& error) {
  fail("{}: {}; run --shard {}/{}", path_of(sharding, index), error.what(), index, sharding.count);
}

}  // namespace profmill
