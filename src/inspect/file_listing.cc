#include "inspect/file_listing.h"

#include "instr/inspect/order.h"
#include "job/foreign_formats.h"
#include "job/merge.h"
#include "profile/showing.h"
#include "sample/formats/section_table.h"
#include "sample/inspect/overview.h"
#include "sample/passes/passes.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// A file in whichever form the options need it: as records, as a profile, or as its table of
/// sections.
using Contents = std::variant<instr::ParsedInput, LoadedProfile, std::string>;

Contents read_contents(io::Decoded& decoded, AccumulatorSetup setup, const ShowOptions& options,
                       const LlvmListing& llvm, Warnings& warnings) {
  const Reading& reading = setup.reading;
  decoded.stream.limit_size(reading.max_input_size);
  const std::string_view start = decoded.stream.peek(io::InputStream::block_size);
  refuse_foreign_format(start);
  if (llvm.sections) {
    if (!start.starts_with(sample::binary::extbinary_magic))
      fail<UsageError>("--show-sec-info-only needs a sample profile in the extbinary format");
    return sample::binary::describe_sections(decoded.stream.take_all().view());
  }
  // Scripts ask for the ids in order to find the binaries.
  setup.skips_uncorrelated =
      llvm.instr.binary_ids && reading.correlated_binaries.empty() && reading.debug_folders.empty();
  if (llvm.is_asked_for && !llvm.json && !options.json && reading.kind != ProfileKind::sample &&
      !decoded.folder && !gcda::Kind::recognises(start) && instr::Kind::recognises(start)) {
    instr::RawNameCache cache;
    return instr::read_input(decoded.stream, {setup, cache, warnings});
  }
  LoadedProfile loaded = read_whole(decoded, setup);
  warnings = loaded.warnings;
  return loaded;
}

void show_profile(LoadedProfile loaded, ShowOptions options, const LlvmListing& llvm, io::Sink& out,
                  Warnings& warnings) {
  if (auto* const samples = std::get_if<sample::Profile>(&loaded.profile)) {
    if (!llvm.instr_option.empty()) {
      fail<UsageError>("{} does not apply to {}; leave it out", llvm.instr_option,
                       sample::Kind::description);
    }
    if (llvm.json) {
      if (!options.functions.empty()) keep_dumped(*samples, options, warnings);
      return sample::show_as_llvm_json(*samples, out);
    }
  }
  options.json |= llvm.json;
  if (llvm.instr.hot_functions) options.top = options.top.value_or(max_count);
  std::visit([&](auto& profile) { show(std::move(profile), loaded.codec, options, out, warnings); },
             loaded.profile);
}

}  // namespace

Warnings show_file(const std::string& path, const Reading& reading, const ShowOptions& options,
                   const LlvmListing& llvm, io::Sink& out) {
  const elf::Binaries binaries(reading);
  const AccumulatorSetup setup{
      .names = std::make_shared<NameTable>(), .reading = reading, .binaries = &binaries};
  Contents contents;
  Warnings warnings = read_named(path, [&](io::Decoded& decoded) {
    Warnings of_reading;
    contents = read_contents(decoded, setup, options, llvm, of_reading);
    return of_reading;
  });
  if (const auto* const records = std::get_if<instr::ParsedInput>(&contents)) {
    instr::list_records(*records, *setup.names, options, llvm.instr, out, warnings);
  } else if (auto* const loaded = std::get_if<LoadedProfile>(&contents)) {
    show_profile(std::move(*loaded), options, llvm, out, warnings);
  } else {
    out.write(std::get<std::string>(contents));
  }
  return warnings;
}

Warnings order_file(const std::string& path, const Reading& reading, size_t test_traces,
                    io::Sink& out) {
  Reading of_instr = reading;
  of_instr.kind = ProfileKind::instr;
  const LoadedProfile loaded = load_profile(path, of_instr);
  instr::write_order(std::get<instr::Profile>(loaded.profile), test_traces, out);
  return loaded.warnings;
}

}  // namespace profmill
