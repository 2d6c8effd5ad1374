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
                                          const Origin& origin,
                                          std::vector<std::string>& warnings) {
  stream.limit_size(reading.max_input_size);
  const std::string_view start = stream.peek(io::InputStream::block_size);
  if (records::is_recording(start))
    fail("it is a perf.data recording, not a compiler profile; use 'profmill hotspots'");
  const ProfileKind kind =
      instr::is_instr_profile(start) ? ProfileKind::instr : ProfileKind::sample;
  // Read first, so that a file which is neither gets the reader's error.
  Part part =
      kind == ProfileKind::instr
          ? Part(counters_.prepare(instr::read_dump(stream, *names_, raw_names_), origin))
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

void AnyAccumulator::add_sum(AnyProfile sum, const std::string& path) {
  settle_kind(kind_of(sum), path);
  if (kind_ == ProfileKind::sample) return samples_.add_sum(std::get<0>(std::move(sum)), path);
  counters_.add_sum(std::get<1>(std::move(sum)), path);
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

AnyProfile AnyAccumulator::finish(std::vector<std::string>& warnings) && {
  if (kind_ == ProfileKind::instr) return std::move(counters_).finish(warnings);
  return std::move(samples_).finish(warnings);
}

}  // namespace profmill
