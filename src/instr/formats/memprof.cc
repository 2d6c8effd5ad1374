#include "instr/formats/memprof.h"

#include <cstring>
#include <set>
#include <vector>

namespace profmill::instr {
namespace {

/// Where the section is taken to lie while it is in no file. An offset of 0 means "none", so this
/// cannot be 0.
constexpr uint64_t resting_offset = 8;

enum class Points : uint8_t { to_data, to_table, to_records, to_accesses };

/// What each offset after the version points to.
std::vector<Points> header_of(ByteCursor& in) {
  using enum Points;
  const ByteCursor start = in;
  const uint64_t version = in.u64("the MemProf version");
  if (version == 2) return {to_records, to_data, to_table, to_data, to_table};
  if (version == 3) return {to_data, to_data, to_records};
  if (version == 4) return {to_data, to_data, to_records, to_accesses};
  start.reject("MemProf version {} is not supported; 2 to 4 are", version);
}

struct Survey {
  /// The places within the section that hold an offset other than 0.
  std::set<size_t> offsets;
  bool has_data = false;
};

/// `section` must report the offsets that it has in its file.
Survey survey_of(const ByteCursor& section) {
  constexpr const char* what = "the MemProf section";
  Survey survey;
  const auto read_offset = [&](ByteCursor& in) {
    const size_t place = in.offset() - section.offset();
    const uint64_t offset = in.u64(what);
    if (offset == 0) return offset;
    if (offset < section.offset() || offset - section.offset() > section.remaining())
      in.reject("an offset leads out of the MemProf section: the file is damaged");
    survey.offsets.insert(place);
    return offset;
  };
  ByteCursor in = section;
  for (const Points points : header_of(in)) {
    const uint64_t offset = read_offset(in);
    survey.has_data |= points == Points::to_accesses && offset != 0;
    if (offset == 0 || (points != Points::to_table && points != Points::to_records)) continue;
    ByteCursor table = section;
    table.bytes(offset - section.offset(), what);
    const uint64_t buckets = table.u64(what);
    survey.has_data |= table.u64(what) > 0 && points == Points::to_records;
    for (uint64_t i = 0; i < buckets; ++i) read_offset(table);
  }
  return survey;
}

std::string moved(std::string section, const Survey& survey, uint64_t from, uint64_t to) {
  for (const size_t place : survey.offsets) {
    uint64_t offset = 0;
    std::memcpy(&offset, &section[place], sizeof offset);
    offset += to - from;
    std::memcpy(&section[place], &offset, sizeof offset);
  }
  return section;
}

}  // namespace

std::string read_memprof(ByteCursor in) {
  const Survey survey = survey_of(in);
  if (!survey.has_data) return "";
  std::string section = moved(std::string(in.rest()), survey, in.offset(), resting_offset);
  section.resize((section.size() + 7) / 8 * 8);
  // Offsets that overlap other fields would have changed those.
  if (survey_of(ByteCursor(section, "the MemProf section", resting_offset)).offsets !=
      survey.offsets)
    in.reject("the tables of the MemProf section overlap: the file is damaged");
  return section;
}

std::string memprof_at(std::string section, uint64_t offset) {
  const Survey survey = survey_of(ByteCursor(section, {}, resting_offset));
  return moved(std::move(section), survey, resting_offset, offset);
}

}  // namespace profmill::instr
