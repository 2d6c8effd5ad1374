#include "fuzz/targets.h"

#include <array>
#include <stdexcept>

#include "instr/formats/indexed.h"
#include "instr/kind.h"
#include "io/archives/archive.h"
#include "io/codec.h"
#include "job/kinds.h"
#include "names/demangle.h"
#include "names/renamed.h"
#include "perf/cfg_annotator.h"
#include "perf/recording.h"
#include "sample/formats/binary_layout.h"
#include "sample/formats/gcov_layout.h"
#include "sample/kind.h"
#include "sample/passes/passes.h"

namespace profmill::fuzz {
namespace {

constexpr uint64_t max_size = 16 << 20;

io::InputStream stream_of(std::string_view bytes) {
  Buffer buffer;
  buffer.append(bytes);
  return io::InputStream(std::move(buffer));
}

/// Reads the bytes as `copies` inputs of one merge.
AnyProfile merge(std::string_view bytes, int copies) {
  const Reading reading{.max_input_size = max_size};
  const auto merge_as = [&]<class Kind>(Kind) -> AnyProfile {
    typename Kind::Accumulator accumulator(
        {.names = std::make_shared<NameTable>(), .reading = reading, .accept_empty = true});
    Warnings warnings;
    for (int i = 0; i < copies; ++i) {
      io::InputStream stream = stream_of(bytes);
      auto input = accumulator.load(stream, {.source = 0}, warnings);
      if (accumulator.admit(input, "input")) accumulator.fold(input, 0);
    }
    typename Kind::Profile profile = std::move(accumulator).finish(warnings);
    check_valid(profile);
    return profile;
  };
  if (gcda::is_stream(bytes)) return merge_as(gcda::Kind());
  return instr::Kind::recognises(bytes) ? merge_as(instr::Kind()) : merge_as(sample::Kind());
}

/// Whatever profmill agrees to write, it must be able to read.
template <class Profile>
void write_and_read_back(Profile profile, Format format) {
  io::BufferSink sink;
  try {
    Warnings warnings;
    const Encoding encoding;
    fit_to_format(profile, {format, encoding}, warnings);
    write_profile(profile, {format, encoding}, sink);
  } catch (const Error&) {
    return;
  }
  try {
    merge(sink.bytes.view(), 1);
  } catch (const Error& error) {
    throw std::logic_error(std::string(name_of(format)) + " does not read back: " + error.what());
  }
}

void exercise(sample::Profile& profile) {
  for (const Format format : {Format::text, Format::extbinary, Format::binary, Format::gcov})
    write_and_read_back(profile, format);
  for (const NameId name : used_names(profile)) demangle(stable_name(profile.names->text(name)));
  sample::Profile nested = profile;
  nest(nested, true);
  check_valid(nested);
  flatten(profile);
  check_valid(profile);
}

void exercise(instr::Profile& profile) {
  for (const Format format : {Format::text, Format::binary}) write_and_read_back(profile, format);
}

void exercise(gcda::Profile& profile) {
  for (gcda::ObjectFile& object : profile.functions) {
    cut_sites(object);
    const Buffer bytes = write_file(object);
    require_invariant(write_file(gcda::read_file(bytes.view()).object).view() == bytes.view(),
                      "a .gcda file reads back as it was written");
  }
  similarity_for_gate(profile, profile);
}

/// Inputs that leave their format are passed over, so that each target keeps to its own parser.
void profile_if(bool is_of_format, std::string_view bytes) {
  if (!is_of_format) throw Error("another format");
  AnyProfile profile = merge(bytes, 2);
  std::visit([](auto& of_kind) { exercise(of_kind); }, profile);
}

void recording(std::string_view bytes) {
  NameTable names;
  perf::ElfFiles no_files("/nonexistent");
  Warnings warnings;
  io::InputStream stream = stream_of(bytes);
  read_recording(stream, max_size, names, no_files, warnings);
}

/// Any codec, and then both ways of reading an archive.
void archive(std::string_view bytes) {
  io::InputStream plain = io::decode(stream_of(bytes)).stream;
  plain.limit_size(max_size);
  const Buffer container = plain.take_all();
  io::ScratchFile scratch;
  const io::ReopenedFile copy(scratch.keep(container.view()));
  const auto opened =
      io::is_zip(container.view()) ? io::open_zip(copy) : io::open_tar(copy, scratch);
  uint64_t size = 0;
  const std::unique_ptr<io::ArchiveStream> stream = opened->stream();
  while (const std::optional<io::Member> file = stream->next_file()) {
    size = saturating_add(size, file->size);
    if (size > max_size) throw Error("too large");
    stream->contents().bytes.take_all();
  }
  for (const io::Member& member : opened->list([](const io::Member&) { return true; }, false)) {
    if (!member.error.empty() || !member.target.empty()) continue;
    opened->reserve(member);
    require_invariant(opened->fetch(member).take_all().size() == member.size,
                      "a member has the size that was listed");
  }
}

void cfg(std::string_view bytes) {
  perf::Hotspots hotspots;
  NameTable& names = *hotspots.names;
  for (const char* event : {"cpu-cycles", "e"})
    hotspots.rows.push_back({{{}, names.intern("f"), names.intern(event), 8}, {.count = 5}});
  Warnings warnings;
  annotate_cfg(bytes, perf::MethodCounts(hotspots, "cpu-cycles"), "aarch64", warnings);
}

}  // namespace

std::span<const Target> targets() {
  using Bytes = std::string_view;
  static constexpr std::array<Target, 11> all = {{
      {"sample-text", [](Bytes bytes) { profile_if(!instr::Kind::recognises(bytes), bytes); }},
      {"extbinary",
       [](Bytes bytes) { profile_if(bytes.starts_with(sample::binary::extbinary_magic), bytes); }},
      {"raw-binary",
       [](Bytes bytes) { profile_if(bytes.starts_with(sample::binary::raw_magic), bytes); }},
      {"gcov", [](Bytes bytes) { profile_if(bytes.starts_with(sample::gcov::magic), bytes); }},
      {"instr-text", [](Bytes bytes) { profile_if(instr::Kind::recognises(bytes), bytes); }},
      {"indexed", [](Bytes bytes) { profile_if(bytes.starts_with(instr::indexed_magic), bytes); }},
      {"instr-raw", [](Bytes bytes) { profile_if(instr::is_raw(bytes), bytes); }},
      {"gcda", [](Bytes bytes) { profile_if(gcda::is_stream(bytes), bytes); }},
      {"recording", recording},
      {"cfg", cfg},
      {"archive", archive},
  }};
  return all;
}

bool try_input(const Target& target, std::string_view bytes) try {
  target.run(bytes);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace profmill::fuzz
