#include "sample/read.h"

#include <algorithm>

#include "io/codec.h"
#include "io/file.h"
#include "sample/formats/binary_layout.h"
#include "sample/formats/extbinary.h"
#include "sample/formats/gcov.h"
#include "sample/formats/gcov_layout.h"
#include "sample/formats/raw_binary.h"
#include "sample/formats/text.h"
#include "sample/function_set.h"
#include "sample/rewrite.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

Format detect_format(std::string_view start) {
  if (start.starts_with(binary::extbinary_magic)) return Format::extbinary;
  if (start.starts_with(binary::raw_magic)) return Format::binary;
  // A text profile may start with these letters, but has no NUL.
  if (start.substr(0, 16).find('\0') != std::string_view::npos) {
    if (start.starts_with(gcov::magic)) return Format::gcov;
    if (start.starts_with(gcov::big_endian_magic))
      fail("offset 0: big-endian gcov files are not supported");
  }
  if (start.starts_with(binary::compact_magic)) {
    fail("offset 0: LLVM has dropped the compact binary format; convert it with llvm-profdata 14");
  }
  if (io::codec_of_content(start) != Codec::none) fail("offset 0: the file is compressed twice");
  io::refuse_utf16(start);
  if (start.substr(0, std::min<size_t>(start.find('\n'), 64)).find('\0') !=
      std::string_view::npos) {
    fail("offset 0: not a profile in a known format; it starts with {}", quote(start.substr(0, 8)));
  }
  return Format::text;
}

/// Text cannot mark names as MD5 hashes, and spells them in decimal. No program has only functions
/// with such names, and a compiler would match none of them, so they become hashes again.
void restore_hashes(Profile& profile) {
  NameTable& names = *profile.names;
  const auto is_hash = [&](NameId name) {
    return !names.text(name).starts_with('0') && parse_number(names.text(name));
  };
  const auto has_only_hashes = [&](const Function& function) {
    return std::ranges::all_of(function.callers, is_hash, &Frame::name) &&
           std::ranges::all_of(function.tree, [&](const Entry& entry) {
             return !is_named(entry.kind()) || is_hash(entry.name);
           });
  };
  if (profile.functions.empty() || !std::ranges::all_of(profile.functions, has_only_hashes)) return;
  replace_names(profile, [&](NameId name) {
    return names.intern_hash(parse_number(names.text(name)).value_or(0));
  });
  profile.properties.hashed = true;
}

}  // namespace

Profile read_profile(io::InputStream& stream, std::shared_ptr<NameTable> names,
                     const Reading& reading, Warnings& warnings) {
  Profile profile{.names = std::move(names)};

  stream.peek(io::InputStream::block_size);
  const Format format = detect_format(stream.buffered());
  switch (format) {
    case Format::text:
      read_text(stream, profile, warnings);
      break;
    case Format::extbinary:
      read_extbinary(stream.take_all().view(), reading.max_input_size, profile, warnings);
      break;
    case Format::binary:
      read_raw_binary(stream.take_all().view(), profile);
      break;
    case Format::gcov:
      read_gcov(stream.take_all().view(), profile, warnings);
      break;
  }
  if (format == Format::text && profile.functions.empty() && !reading.accept_empty) {
    fail("the file is empty: it holds no function");
  }
  combine_repeats(profile, MergeRule::pieces);

  Properties& properties = profile.properties;
  properties.format = format;
  if (format == Format::text || format == Format::binary) {
    restore_hashes(profile);
    properties.flow_sensitive = reading.assume_flow_sensitive;
  }
  if (properties.flow_sensitive && reading.discriminator_bits < 32)
    mask_discriminators(profile, reading.discriminator_bits);
  if (reading.drop_symbols) profile.symbols.clear();
  return profile;
}

}  // namespace profmill::sample
