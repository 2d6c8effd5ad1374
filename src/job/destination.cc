#include "job/destination.h"

#include <algorithm>
#include <filesystem>

#include "io/archives/writer.h"
#include "io/codec.h"
#include "io/output_file.h"
#include "io/place.h"
#include "job/kinds.h"
#include "util/fail.h"

namespace profmill {
namespace {

/// An option that was given, and the format that it needs.
struct Need {
  std::string_view option;
  Format format;
  bool text_will_do = false;

  bool is_met_by(Format chosen) const {
    return chosen == format || (format == Format::binary && chosen == Format::extbinary) ||
           (text_will_do && chosen == Format::text);
  }
};

std::vector<Need> needs_of(const Encoding& encoding) {
  std::vector<Need> needs;
  if (encoding.gcov_version) needs.push_back({"--gcov-version", Format::gcov});
  if (encoding.gcc_release) needs.push_back({"--for-gcc", Format::gcov});
  if (encoding.indexed_version) needs.push_back({"--indexed-version", Format::binary});
  if (encoding.use_md5) needs.push_back({"--use-md5", Format::extbinary});
  if (encoding.compress_sections.value_or(false))
    needs.push_back({"--compress-all-sections", Format::extbinary});
  if (encoding.partial.value_or(false))
    needs.push_back({"--gen-partial-profile", Format::extbinary});
  if (encoding.symbols_file) needs.push_back({"--prof-sym-list", Format::extbinary});
  if (encoding.split_layout.value_or(false))
    needs.push_back({"--split-layout", Format::extbinary, true});
  return needs;
}

std::optional<Format> format_of_name(std::string_view path) {
  path = io::without_codec_suffix(path);
  if (path.ends_with(".txt") || path.ends_with(".proftext")) return Format::text;
  if (path.ends_with(".gcov")) return Format::gcov;
  return std::nullopt;
}

std::string_view suffix_of(ProfileKind kind, Format format) {
  return with_kind(kind, [&](auto index) { return Kinds::At<index>::suffix_of(format); });
}

std::vector<InputTraits> possible_inputs() {
  std::vector<InputTraits> all;
  for (uint8_t kind = 0; kind < Kinds::size; ++kind) {
    for (const Format format : {Format::extbinary, Format::text, Format::gcov, Format::binary}) {
      if (!suffix_of(ProfileKind{kind}, format).empty()) all.push_back({ProfileKind{kind}, format});
    }
  }
  return all;
}

/// The format that the options ask for, else the one that the output's name implies, else the one
/// that the options need, else the `usual` one.
Format choose_format(const Encoding& encoding, std::optional<Format> of_name, Format usual) {
  if (encoding.gcc_release && encoding.gcov_version &&
      gcov_version_for(*encoding.gcc_release) != encoding.gcov_version) {
    fail<UsageError>("GCC {} reads only gcov version {}; leave out --gcov-version",
                     *encoding.gcc_release, name_of(gcov_version_for(*encoding.gcc_release)));
  }
  const std::vector<Need> needs = needs_of(encoding);
  Format format = usual;
  if (!needs.empty() && !needs.front().is_met_by(format)) format = needs.front().format;
  format = encoding.format.value_or(of_name.value_or(format));
  for (const Need& need : needs) {
    if (!need.is_met_by(format)) {
      fail<UsageError>("{} does not apply to {} output; it needs --{}", need.option,
                       name_of(format), name_of(need.format));
    }
  }
  return format;
}

Destination folder_destination(const Job& job, const std::string& path) {
  const bool is_archive =
      job.batch ? writes_archive(*job.batch) : io::archive_type_of(path).has_value();
  if (is_archive || io::descriptor_named(path))
    fail<UsageError>("the result is a folder of .gcda files; give {} the path of a folder",
                     job.batch ? "--out-dir" : "--output");
  return {path, {Format::gcda, job.encoding}};
}

}  // namespace

bool has_format_options(const Job& job) {
  return job.encoding.format || !needs_of(job.encoding).empty() ||
         (job.batch && job.batch->codec.value_or(Codec::none) != Codec::none);
}

std::string planned_path(const Job& job, const std::string& name) {
  return job.batch ? io::join_path(job.batch->folder, name) : job.output.value_or("");
}

std::string name_in_batch(const Job& job, const std::string& path) {
  const std::string folder = planned_path(job, "");
  return path.substr(folder.size() + (folder.ends_with('/') ? 0 : 1));
}

bool writes_archive(const Batch& batch) {
  std::error_code missing;
  return io::archive_type_of(batch.folder) && !std::filesystem::is_directory(batch.folder, missing);
}

bool is_by_binary(const Job& job) {
  const std::vector<std::string>& binaries = job.reading.profiled_binaries;
  std::error_code missing;
  return job.batch && !binaries.empty() &&
         (binaries.size() > 1 || std::filesystem::is_directory(binaries.front(), missing));
}

bool appends_suffix(const Job& job) {
  return job.batch && (job.batch->group_by || !job.reading.profiled_binaries.empty());
}

Destination destination_for(const Job& job, const std::string& name, const InputTraits& inputs) {
  const std::string path = planned_path(job, name);
  if (inputs.format == Format::gcda) return folder_destination(job, path);
  if (!job.batch) {
    Format usual = inputs.format == Format::gcov ? Format::gcov : Format::extbinary;
    if (io::is_terminal(path)) usual = Format::text;
    const Format format = choose_format(job.encoding, format_of_name(path), usual);
    if (suffix_of(inputs.kind, format).empty())
      fail<UsageError>("{}: {} cannot hold {}; use --binary or --text", path, name_of(format),
                       describe(inputs.kind));
    return {path, {format, job.encoding}, io::codec_of_path(path)};
  }
  const Format format =
      choose_format(job.encoding, std::nullopt, inputs.format.value_or(Format::extbinary));
  if (!appends_suffix(job))
    return {path, {format, job.encoding}, job.batch->codec.value_or(inputs.codec)};
  const Codec codec = job.batch->codec.value_or(Codec::none);
  return {fmt::format("{}{}{}", path, suffix_of(inputs.kind, format), io::suffix_of(codec)),
          {format, job.encoding},
          codec};
}

std::optional<std::string> baseline_for(const Job& job, const std::string& path) {
  std::error_code missing;
  if (!job.batch || !job.gates.baseline ||
      !std::filesystem::is_directory(*job.gates.baseline, missing))
    return job.gates.baseline;
  return *job.gates.baseline / std::filesystem::path(path).lexically_relative(job.batch->folder);
}

std::vector<std::string> possible_suffixes(const Job& job) {
  const size_t stem_size = planned_path(job, "name").size();
  std::vector<std::string> suffixes;
  std::optional<std::string> of_imports;
  for (const InputTraits& inputs : possible_inputs()) {
    try {
      const Destination to = destination_for(job, "name", inputs);
      if (suffix_of(inputs.kind, to.target.format).empty()) continue;
      const std::string suffix = to.path.substr(stem_size);
      if (std::ranges::count(suffixes, suffix) == 0) suffixes.push_back(suffix);
      if (to.target.format == Format::gcov && !of_imports) of_imports = imports_path(suffix);
    } catch (const UsageError&) {
      continue;  // such inputs would be refused
    }
  }
  if (suffixes.empty()) suffixes.emplace_back();
  if (of_imports) suffixes.push_back(*of_imports);
  return suffixes;
}

}  // namespace profmill
