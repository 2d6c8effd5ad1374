#include "runtime/kinds.h"

#include "instr/read.h"
#include "records/header.h"
#include "sample/read.h"
#include "util/fail.h"

namespace profmill {

std::string_view describe(ProfileKind kind) {
  return kind == ProfileKind::sample ? "a sample profile" : "an instrumentation profile";
}

AnyAccumulator::AnyAccumulator(const std::shared_ptr<NameTable>& names, Shape shape)
    : names_(names),
      samples_(names, shape.single_input ? 0 : shape.shards, shape.sources_apart),
      counters_(names, shape.shards, shape.sources_apart) {}

AnyAccumulator::Part AnyAccumulator::read(io::InputStream& stream, const Reading& reading,
                                          const Origin& origin, Warnings& warnings) {
  stream.limit_size(reading.max_input_size);
  const std::string_view start = stream.peek(io::InputStream::block_size);
  if (records::is_recording(start))
    fail("it is a perf.data recording, not a compiler profile; use profmill hotspots");
  const ProfileKind kind =
      instr::is_instr_profile(start) ? ProfileKind::instr : ProfileKind::sample;
  // Read first, so that a file which is neither gets the reader's error.
  Part part =
      kind == ProfileKind::instr
          ? Part(counters_.prepare(instr::read_dump(stream, *names_, raw_names_, warnings), origin))
          : Part(samples_.prepare(sample::read_profile(stream, names_, reading, warnings), origin));
  if (reading.kind && reading.kind != kind)
    fail("it is {}, and not {}", describe(kind), describe(*reading.kind));
  return part;
}

void AnyAccumulator::settle_kind(ProfileKind kind, const std::string& path) {
  if (!kind_) {
    kind_ = kind;
    first_path_ = path;
  }
  if (kind != kind_)
    fail("{} is {}, but {} is {}; such profiles cannot be merged", first_path_, describe(*kind_),
         path, describe(kind));
}

AnyAccumulator::Header AnyAccumulator::header_of(const Part& part) {
  if (part.index() == 0) return sample::Accumulator::header_of(std::get<0>(part));
  return instr::Accumulator::header_of(std::get<1>(part));
}

AnyAccumulator::Part AnyAccumulator::prepare_sum(const Header& header, AnyProfile* sum,
                                                 const Origin& origin) const {
  if (header.index() == 0) {
    return samples_.prepare_sum(std::get<0>(header),
                                sum != nullptr ? std::get<0>(std::move(*sum)) : sample::Profile(),
                                origin);
  }
  return counters_.prepare_sum(std::get<1>(header),
                               sum != nullptr ? std::get<1>(std::move(*sum)) : instr::Profile(),
                               origin);
}

void AnyAccumulator::select(Part& part, const std::function<bool(uint64_t)>& is_wanted) {
  if (part.index() == 0) return sample::Accumulator::select(std::get<0>(part), is_wanted);
  instr::Accumulator::select(std::get<1>(part), is_wanted);
}

std::vector<InexactFunction> AnyAccumulator::inexact_functions(const Part& part) {
  std::vector<InexactFunction> all;
  for (const auto& of_shard : std::visit(
           [](const auto& of_kind) -> const auto& { return of_kind.inexact_by_shard; }, part))
    all.insert(all.end(), of_shard.begin(), of_shard.end());
  return all;
}

bool AnyAccumulator::admit(Part& part, const std::string& path) {
  settle_kind(static_cast<ProfileKind>(part.index()), path);
  return kind_ == ProfileKind::sample ? samples_.admit(std::get<0>(part), path)
                                      : counters_.admit(std::get<1>(part), path);
}

void AnyAccumulator::fold(Part& part, size_t shard) {
  if (part.index() == 0) {
    samples_.fold(std::get<0>(part), shard);
  } else {
    counters_.fold(std::get<1>(part), shard);
  }
}

AnyProfile AnyAccumulator::finish(Warnings& warnings) && {
  if (kind_ == ProfileKind::instr) return std::move(counters_).finish(warnings);
  return std::move(samples_).finish(warnings);
}

}  // namespace profmill
