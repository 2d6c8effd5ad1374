
#include <algorithm>

#include <fmt/ranges.h>

#include "io/codec.h"
#include "io/file.h"
#include "sample/formats/binary_layout.h"
#include "sample/formats/formats.h"
#include "sample/formats/gcov_fit.h"
#include "sample/formats/gcov_layout.h"
#include "sample/kind.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

using Setup = const AccumulatorSetup&;
using Stream = io::InputStream&;

struct FileFormat {
  Format format;
  std::string_view suffix;
  bool (*recognises)(std::string_view start);
  /// Appends the functions to the profile, repeats included.
  void (*read)(Stream, Setup, Profile&, Warnings&);
  void (*write)(const Profile&, const Target&, io::Sink&);
  /// It has the flags for hashed names and partial profiles, and a symbol list.
  bool has_flags = false;
  /// It has attributes and vtable counts.
  bool has_metadata = false;
};

GcovVersion gcov_version(const Profile& profile, const Encoding& encoding) {
  if (encoding.gcc_release) return gcov_version_for(*encoding.gcc_release);
  return encoding.gcov_version.value_or(profile.gcov.version.value_or(GcovVersion::v2));
}

/// A text profile may start with the letters of gcov's magic number, but has no NUL.
bool starts_like_gcov(std::string_view start, std::string_view magic) {
  return start.starts_with(magic) && start.substr(0, 16).find('\0') != std::string_view::npos;
}

/// Text has no signature, so it takes whatever is not clearly something else. That gets its error.
bool is_text(std::string_view start) {
  if (starts_like_gcov(start, gcov::big_endian_magic))
    fail("offset 0: big-endian gcov files are not supported");
  if (start.starts_with(binary::compact_magic))
    fail("offset 0: LLVM has dropped the compact binary format; convert it with llvm-profdata 14");
  if (io::codec_of_content(start) != Codec::none) fail("offset 0: the file is compressed twice");
  io::refuse_utf16(start);
  if (start.substr(0, std::min<size_t>(start.find('\n'), 64)).find('\0') != std::string_view::npos)
    fail("offset 0: not a profile in a known format; it starts with {}", quote(start.substr(0, 8)));
  return true;
}

// clang-format off
constexpr auto table = std::to_array<FileFormat>({
    {Format::extbinary, ".afdo",
     [](std::string_view start) { return start.starts_with(binary::extbinary_magic); },
     [](Stream in, Setup setup, Profile& profile, Warnings& warnings) {
       read_extbinary(in.take_all().view(), setup.reading.max_input_size, profile, warnings);
     },
     [](const Profile& profile, const Target&, io::Sink& out) { write_extbinary(profile, out); },
     /*has_flags=*/true, /*has_metadata=*/true},
    {Format::binary, ".afdo",
     [](std::string_view start) { return start.starts_with(binary::raw_magic); },
     [](Stream in, Setup, Profile& profile, Warnings&) {
       read_raw_binary(in.take_all().view(), profile);
     },
     [](const Profile& profile, const Target&, io::Sink& out) { write_raw_binary(profile, out); }},
    {Format::gcov, ".gcov",
     [](std::string_view start) { return starts_like_gcov(start, gcov::magic); },
     [](Stream in, Setup, Profile& profile, Warnings& warnings) {
       read_gcov(in.take_all().view(), profile, warnings);
     },
     [](const Profile& profile, const Target& target, io::Sink& out) {
       write_gcov(profile, gcov_version(profile, target.encoding), out);
     }},
    {Format::text, ".txt", is_text,
     [](Stream in, Setup setup, Profile& profile, Warnings& warnings) {
       read_text(in, profile, warnings);
       if (profile.functions.empty() && !setup.accept_empty)
         fail("the file is empty: it holds no function");
     },
     [](const Profile& profile, const Target& target, io::Sink& out) {
       write_text(profile, {profile.properties.split_layout, target.like_scripts}, out);
     },
     /*has_flags=*/false, /*has_metadata=*/true},
});
// clang-format on

const FileFormat& row_of(Format format) {
  return *std::ranges::find(table, format, &FileFormat::format);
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

bool has_inlinee_metadata(const Function& function) {
  return std::ranges::any_of(Body(function.root()).inlinees, [](const Entry& inlinee) {
    return std::ranges::any_of(std::span(&inlinee, inlinee.size()), [](const Entry& entry) {
      return entry.kind() >= EntryKind::checksum;
    });
  });
}

/// The things in the profile for which the format has no place.
std::vector<std::string> losses(const Profile& profile, const FileFormat& row,
                                GcovVersion version) {
  const Properties& properties = profile.properties;
  const bool gcov = row.format == Format::gcov;
  const bool gcov_3 = gcov && version == GcovVersion::v3;
  std::vector<std::string> lost;
  const auto lose = [&](bool is_lost, std::string what) {
    if (is_lost) lost.push_back(std::move(what));
  };
  if (!row.has_flags) {
    lose(!gcov && properties.flow_sensitive, "the flag for flow-sensitive discriminators");
    lose(properties.hashed, "the flag for MD5 names (the hashes are written in decimal)");
    lose(properties.partial, "the partial-profile flag");
    lose(!profile.symbols.empty(),
         fmt::format("the symbol list ({})", count_of(profile.symbols.size(), "name")));
  }
  lose(gcov && properties.contexts, "calling contexts (each function's are added up)");
  lose(!row.has_metadata && has_entries(profile, EntryKind::attributes), "attributes");
  lose(!row.has_metadata && has_entries(profile, EntryKind::vtable), "vtable counts");
  lose(row.format == Format::extbinary && properties.contexts &&
           std::ranges::any_of(profile.functions, has_inlinee_metadata),
       "the checksums and attributes of inlinees within contexts");
  lose(!gcov && profile.gcov.working_set, "the working set");
  lose((!gcov || version != GcovVersion::legacy) && !profile.gcov.modules.empty(), "module groups");
  lose(!gcov_3 && profile.gcov.has_files(), "source file names");
  lose(!gcov_3 &&
           std::ranges::any_of(profile.functions,
                               [](const Function& function) { return function.timestamp != 0; }),
       "timestamps");
  return lost;
}

void set_flags(Properties& properties, const Target& target) {
  const auto& [format, encoding, like_scripts] = target;
  if (format == Format::binary && (properties.contexts || properties.probes)) {
    fail<UsageError>("--binary cannot hold {}; use --extbinary",
                     properties.contexts ? "contexts" : "pseudo-probes");
  }
  // The split layout has no context table.
  const bool can_split = format == Format::text || !properties.contexts;
  if (!can_split && encoding.split_layout.value_or(false)) {
    fail<UsageError>(
        "--split-layout cannot hold contexts; add --convert-sample-profile-layout=nest");
  }
  const bool inherits_split = format == Format::extbinary || like_scripts;
  properties.split_layout =
      can_split && encoding.split_layout.value_or(inherits_split && properties.split_layout);
  properties.compressed_sections =
      encoding.compress_sections.value_or(properties.compressed_sections);
  properties.partial = encoding.partial.value_or(properties.partial);
  properties.hashed |= encoding.use_md5;
}

}  // namespace

/// Any file that no other kind takes gets the error of the text reader.
bool Kind::recognises(std::string_view /*start*/) {
  return true;
}

std::string_view Kind::suffix_of(Format format) {
  return row_of(format).suffix;
}

std::vector<OptionUse> Kind::options_in(const Job& job) {
  const Encoding& encoding = job.encoding;
  return {{"--profile-isfs", job.reading.assume_flow_sensitive},
          {"--fs-discriminator-pass", job.reading.discriminator_bits != 32},
          {"gcov output",
           encoding.format == Format::gcov || encoding.gcov_version || encoding.gcc_release},
          {"--profiled-binary", !job.reading.profiled_binaries.empty()},
          {"--use-md5", encoding.use_md5},
          {"--compress-all-sections", encoding.compress_sections.value_or(false)},
          {"--gen-partial-profile", encoding.partial.value_or(false)},
          {"--split-layout", encoding.split_layout.value_or(false)},
          {"--prof-sym-list", encoding.symbols_file.has_value()}};
}

Profile read_profile(io::InputStream& stream, const AccumulatorSetup& setup, Warnings& warnings) {
  stream.peek(io::InputStream::block_size);
  const FileFormat& row = *std::ranges::find_if(
      table, [&](const FileFormat& any) { return any.recognises(stream.buffered()); });
  Profile profile{.names = setup.names};
  row.read(stream, setup, profile, warnings);
  add_up_repeats(profile, MergeRule::pieces);

  const Reading& reading = setup.reading;
  Properties& properties = profile.properties;
  properties.format = row.format;
  if (!row.has_flags && row.format != Format::gcov) {
    restore_hashes(profile);
    properties.flow_sensitive = reading.assume_flow_sensitive;
  }
  if (properties.flow_sensitive && reading.discriminator_bits < 32)
    mask_discriminators(profile, reading.discriminator_bits);
  if (reading.drop_symbols) profile.symbols.clear();
  return profile;
}

void fit_to_format(Profile& profile, const Target& target, Warnings& warnings) {
  set_flags(profile.properties, target);
  const GcovVersion version = gcov_version(profile, target.encoding);
  const std::vector<std::string> lost = losses(profile, row_of(target.format), version);
  std::string name(name_of(target.format));
  if (target.format == Format::gcov) {
    fit_to_gcov(profile, version, target.encoding.gcc_release, warnings);
    name += fmt::format(" version {}", name_of(version));
  }
  if (lost.empty()) return;
  warnings.push_back({Warning::Kind::format_loss,
                      {},
                      fmt::format("{} cannot hold {}", name, fmt::join(lost, ", nor "))});
}

void write_profile(const Profile& profile, const Target& target, io::Sink& sink) {
  row_of(target.format).write(profile, target, sink);
}

std::function<std::string(std::string_view)> spelling_in(const Profile& profile,
                                                         const Target& target) {
  if (target.format != Format::gcov) return {};
  return [version = gcov_version(profile, target.encoding)](std::string_view name) {
    return gcc_name(name, version);
  };
}

std::optional<std::string> imports_of(const Profile& profile) {
  return profile.gcov.modules.empty() ? std::nullopt : std::optional(imports_text(profile));
}

}  // namespace profmill::sample
