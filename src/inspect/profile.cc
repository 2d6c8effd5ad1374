// The public `Profile`, on which `diff` is built.

#include "profmill/profile.h"

#include "io/file.h"
#include "job/merge.h"
#include "job/output_files.h"
#include "job/state/serialize.h"
#include "profmill/run.h"
#include "util/fail.h"
#include "util/threads.h"

namespace profmill {

struct Profile::Contents : LoadedProfile {
  std::string path;
};

namespace {

constexpr const char* in_memory = "(memory)";

const std::shared_ptr<NameTable>& names_of(const AnyProfile& profile) {
  return std::visit([](const auto& of_kind) -> const auto& { return of_kind.names; }, profile);
}

/// Throws UsageError as a job with these options would.
Job checked_job(const Reading& reading, const Encoding& encoding = {},
                std::optional<std::string> output = {}) {
  Job job{.inputs = {{in_memory}},
          .reading = reading,
          .encoding = encoding,
          .output = std::move(output)};
  check(job);
  return job;
}

/// Fits a copy of the profile to the encoding, and gives it to `write` with its destination.
template <class Write>
Warnings write_copy(AnyProfile profile, const Encoding& encoding, std::optional<std::string> path,
                    const Write& write) {
  const Job job = checked_job({.kind = kind_of(profile)}, encoding, std::move(path));
  Warnings losses;
  std::visit(
      [&](auto& of_kind) {
        const Destination to =
            destination_for(job, "", {kind_of(profile), of_kind.properties.format});
        if (std::vector<NameId>* symbols = symbol_list(of_kind);
            symbols != nullptr && encoding.symbols_file) {
          for (const io::ListLine& line : io::read_list(*encoding.symbols_file))
            symbols->push_back(of_kind.names->intern(line.text));
        }
        with_any_threads([&] {
          fit_to_format(of_kind, to.target, losses);
          write(profile, to);
        });
      },
      profile);
  return losses;
}

Difference compare_kinds(AnyProfile& old_profile, const AnyProfile& new_profile,
                         const DiffOptions& options) {
  if (kind_of(old_profile) != kind_of(new_profile))
    fail("{} cannot be compared with {}", describe(kind_of(old_profile)),
         describe(kind_of(new_profile)));
  // Names are compared by id, so both must be in one table.
  if (names_of(old_profile) != names_of(new_profile))
    old_profile = deserialize<AnyProfile>(serialize(old_profile), names_of(new_profile));
  return std::visit(
      [&]<class OfKind>(OfKind& old_side) {
        const auto& new_side = std::get<OfKind>(new_profile);
        std::optional<Renamed> renamed;
        if constexpr (HasNames<OfKind>) {
          if (options.match_renamed) renamed = respell(old_side, used_names(new_side));
        }
        Difference difference = difference_of(old_side, new_side, options);
        difference.renamed = renamed;
        return difference;
      },
      old_profile);
}

}  // namespace

Profile::Profile(Contents contents) : contents_(std::make_shared<Contents>(std::move(contents))) {}

Profile::Contents Profile::take() && {
  return contents_.use_count() == 1 ? std::move(*contents_) : Contents(*contents_);
}

Profile Profile::load(const std::string& path, const Reading& reading) {
  return load_all({&path, 1}, reading).front();
}

std::vector<Profile> Profile::load_all(std::span<const std::string> paths, const Reading& reading) {
  checked_job(reading);
  if (std::ranges::count(paths, io::standard_stream) > 1)
    fail<UsageError>("standard input can be read only once");
  const auto names = std::make_shared<NameTable>();
  std::vector<Profile> profiles;
  for (const std::string& path : paths) profiles.push_back(Profile({{}, path}));
  with_any_threads([&] {
    for_each_index(paths.size(), 1, [&](size_t i) {
      *profiles[i].contents_ = {load_profile(paths[i], reading, names), paths[i]};
    });
  });
  return profiles;
}

Profile Profile::parse(std::string_view bytes, const Reading& reading) {
  checked_job(reading);
  Buffer copy;
  copy.append(bytes);
  LoadedProfile loaded;
  with_any_threads([&] {
    loaded = load_profile(in_memory, reading, std::make_shared<NameTable>(),
                          [&] { return io::decode(io::InputStream(std::move(copy))); });
  });
  return Profile({std::move(loaded), in_memory});
}

ProfileKind Profile::kind() const {
  return kind_of(contents_->profile);
}

const Warnings& Profile::warnings() const {
  return contents_->warnings;
}

size_t Profile::size() const {
  return std::visit([](const auto& of_kind) { return of_kind.functions.size(); },
                    contents_->profile);
}

FunctionView Profile::function(size_t rank) const {
  return std::visit(
      [&](const auto& of_kind) { return public_view(of_kind.functions.at(rank), *of_kind.names); },
      contents_->profile);
}

Warnings Profile::write(const std::string& path, const Encoding& encoding) const {
  return write_copy(
      contents_->profile, encoding, path,
      [](const AnyProfile& fitted, const Destination& to) { write_output(fitted, to)->commit(); });
}

std::string Profile::bytes(const Encoding& encoding, Warnings& losses) const {
  io::BufferSink sink;
  losses = write_copy(
      contents_->profile, encoding, {},
      [&](const AnyProfile& fitted, const Destination& to) { encode(fitted, to, sink); });
  return std::string(sink.bytes.view());
}

Difference compare(Profile old_profile, const Profile& new_profile, const DiffOptions& options) {
  Profile::Contents old_side = std::move(old_profile).take();
  const Profile::Contents& new_side = *new_profile.contents_;
  Difference difference{Comparison({})};
  try {
    with_any_threads(
        [&] { difference = compare_kinds(old_side.profile, new_side.profile, options); });
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    fail("{} and {}: {}", old_side.path, new_side.path, error.what());
  }
  difference.old_path = old_side.path;
  difference.new_path = new_side.path;
  difference.options = options;
  difference.warnings = old_side.warnings;
  std::ranges::copy(new_side.warnings, std::back_inserter(difference.warnings));
  if (const Comparison& sums = difference.comparison;
      sums.old_samples == 0 || sums.new_samples == 0)
    difference.warnings.push_back(
        {Warning::Kind::no_counts, {}, (sums.old_samples == 0 ? old_side : new_side).path});
  return difference;
}

Warnings show(Profile profile, const ShowOptions& options,
              const std::function<void(std::string_view)>& print) {
  struct Printer : io::Sink {
    void write(std::string_view bytes) override { print(bytes); }

    std::function<void(std::string_view)> print;
  } out;
  out.print = print;
  Profile::Contents shown = std::move(profile).take();
  with_any_threads([&] {
    std::visit(
        [&](auto& of_kind) { show(std::move(of_kind), shown.codec, options, out, shown.warnings); },
        shown.profile);
  });
  return shown.warnings;
}

}  // namespace profmill
