#include "job/any_accumulator.h"

#include "job/foreign_formats.h"
#include "job/output_task.h"
#include "perf/step_readers.h"
#include "util/fail.h"

namespace profmill {
namespace {

ProfileKind kind_of_content(std::string_view start, const AccumulatorSetup& setup) {
  if (perf::has_steps(start, setup.binaries)) return ProfileKind::sample;
  refuse_foreign_format(start);
  if (setup.takes_only_recordings)
    fail("it is no recording, so it cannot be told which binary's output it belongs to");
  auto kind = static_cast<ProfileKind>(Kinds::size - 1);
  while (!with_kind(kind, [&](auto index) { return Kinds::At<index>::recognises(start); }))
    kind = static_cast<ProfileKind>(static_cast<size_t>(kind) - 1);
  return kind;
}

}  // namespace

AnyAccumulator::Loaded AnyAccumulator::load(io::Decoded& decoded, const Origin& origin,
                                            Warnings& warnings) {
  // Read first, so that a file which is of no kind gets the reader's error.
  Loaded input = decoded.folder
                     ? std::get<gcda::Accumulator>(of_kinds_).load(*decoded.folder, origin)
                     : load_file(decoded.stream, origin, warnings);
  if (setup_.reading.kind && setup_.reading.kind != kind_of(input))
    fail("it is {}, and not {}", describe(kind_of(input)), describe(*setup_.reading.kind));
  return input;
}

AnyAccumulator::Loaded AnyAccumulator::load_file(io::InputStream& stream, const Origin& origin,
                                                 Warnings& warnings) {
  stream.limit_size(setup_.reading.max_input_size);
  if (stream.peek(1).empty() && !setup_.accept_empty) throw EmptyInput();
  const ProfileKind kind = kind_of_content(stream.peek(io::InputStream::block_size), setup_);
  return with_kind(kind, [&](auto index) -> Loaded {
    return std::get<index>(of_kinds_).load(stream, origin, warnings);
  });
}

bool AnyAccumulator::admit(Loaded& input, const std::string& path) {
  if (!first_path_) {
    kind_ = kind_of(input);
    first_path_ = path;
  } else if (kind_of(input) != kind_) {
    fail("{} is {}, but {} is {}; such profiles cannot be merged", *first_path_, describe(kind_),
         path, describe(kind_of(input)));
  }
  return with_kind(kind_, [&](auto index) {
    return std::get<index>(of_kinds_).admit(std::get<index>(input), path);
  });
}

void AnyAccumulator::fold(Loaded& input, size_t lane) {
  with_kind(kind_of(input),
            [&](auto index) { std::get<index>(of_kinds_).fold(std::get<index>(input), lane); });
}

bool AnyAccumulator::order_may_matter() const {
  bool may_matter = false;
  for (uint8_t kind = 0; kind < Kinds::size; ++kind) {
    may_matter |= with_kind(ProfileKind{kind}, [&](auto index) {
      return std::get<index>(of_kinds_).order_may_matter();
    });
  }
  return may_matter;
}

AnyProfile AnyAccumulator::finish(Warnings& warnings) {
  return with_kind(kind_, [&](auto index) -> AnyProfile {
    return std::move(std::get<index>(of_kinds_)).finish(warnings);
  });
}

std::vector<NameId> AnyAccumulator::names_in(const Loaded& input) {
  return with_kind(kind_of(input), [&](auto index) {
    return Kinds::At<index>::Accumulator::names_in(std::get<index>(input));
  });
}

std::vector<NameId> AnyAccumulator::functions_in(const Loaded& input) {
  return with_kind(kind_of(input), [&](auto index) {
    return Kinds::At<index>::Accumulator::functions_in(std::get<index>(input));
  });
}

InputSize AnyAccumulator::size_of(const Loaded& input) {
  return std::visit([](const auto& of_kind) { return of_kind.size; }, input);
}

Kinds::AnyHeader AnyAccumulator::header_of(const Loaded& input) {
  return with_kind(kind_of(input), [&](auto index) -> Kinds::AnyHeader {
    return Kinds::At<index>::Accumulator::header_of(std::get<index>(input));
  });
}

AnyAccumulator::Loaded AnyAccumulator::load_sum(const Kinds::AnyHeader& header,
                                                std::optional<AnyProfile> sum,
                                                const Origin& origin) const {
  return with_kind(kind_of(header), [&](auto index) -> Loaded {
    return std::get<index>(of_kinds_).load_sum(
        std::get<index>(header),
        sum ? std::get<index>(*std::move(sum)) : typename Kinds::At<index>::Profile(), origin);
  });
}

void AnyAccumulator::select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted) {
  with_kind(kind_of(input), [&](auto index) {
    Kinds::At<index>::Accumulator::select(std::get<index>(input), is_wanted);
  });
}

}  // namespace profmill
