#include "instr/formats/correlation.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "elf/dwarf.h"
#include "util/fail.h"

namespace profmill::instr {
namespace {

/// Clang attaches labelled values to a variable as entries of this tag.
constexpr int annotation_tag = 0x6000;

/// Keeps the first record for each place: an inline function is described once in each object.
void drop_repeats_and_strays(std::vector<RawRecord>& records, uint64_t counters_size) {
  std::unordered_set<uint64_t> seen;
  std::vector<RawRecord> kept;
  for (const RawRecord& record : records) {
    if (record.counters_offset < counters_size && seen.insert(record.counters_offset).second)
      kept.push_back(record);
  }
  records = std::move(kept);
}

class DescriptionReader {
 public:
  explicit DescriptionReader(Correlation& correlation) : correlation_(correlation) {}

  void read(elf::File& file) {
    const elf::DebugInfo debug_info(file);
    for (const elf::Unit& unit : debug_info.units()) {
      if (const std::optional<elf::Entry> top = unit.top()) search(*top);
    }
    drop_repeats_and_strays(correlation_.described, correlation_.counters_size);
    for (RawRecord& record : correlation_.described) {
      if (const auto bitmap = bitmaps_.find(record.name_hash); bitmap != bitmaps_.end())
        std::tie(record.bitmap_offset, record.bitmap_size) = bitmap->second;
    }
    std::vector<std::string>& names = correlation_.described_names;
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
  }

 private:
  struct Annotations {
    std::string_view function;
    std::optional<uint64_t> hash;
    std::optional<uint64_t> counters;
    std::optional<uint64_t> bitmap_bits;
  };

  void search(const elf::Entry& unit) {
    unit.walk([&](const elf::Entry& entry, std::span<const elf::Entry> parents) {
      if (entry.tag() == DW_TAG_variable && parents.back().tag() == DW_TAG_subprogram &&
          entry.text(DW_AT_name).starts_with("__prof"))
        read_variable(entry);
      return true;
    });
  }

  static Annotations annotations_of(const elf::Entry& variable) {
    Annotations found;
    variable.walk([&](const elf::Entry& child, std::span<const elf::Entry>) {
      if (child.tag() != annotation_tag) return false;
      const std::string_view label = child.text(DW_AT_name);
      if (label == "Function Name") found.function = child.text(DW_AT_const_value);
      if (label == "CFG Hash") found.hash = child.number(DW_AT_const_value);
      if (label == "Num Counters") found.counters = child.number(DW_AT_const_value);
      if (label == "Num BitmapBits") found.bitmap_bits = child.number(DW_AT_const_value);
      return false;
    });
    return found;
  }

  void read_variable(const elf::Entry& variable) {
    const auto [function, hash, counters, bitmap_bits] = annotations_of(variable);
    const std::optional<uint64_t> address = variable.address();
    if (function.empty() || !address) return;
    const auto clamped = [](uint64_t size) {
      return static_cast<uint32_t>(std::min<uint64_t>(size, UINT32_MAX));
    };
    if (bitmap_bits && *address >= correlation_.bitmaps_address) {
      bitmaps_.try_emplace(md5_of(function), *address - correlation_.bitmaps_address,
                           clamped(saturating_add(*bitmap_bits, 7) / 8));
    }
    if (!hash || !counters) return;
    correlation_.described.push_back({.name_hash = md5_of(function),
                                      .hash = *hash,
                                      .counters_offset = *address - correlation_.counters_address,
                                      .counters = clamped(*counters)});
    correlation_.described_names.emplace_back(function);
  }

  Correlation& correlation_;
  /// The offset and size of each, by the hash of its function's name.
  std::map<uint64_t, std::pair<uint64_t, uint32_t>> bitmaps_;
};

Correlation read_correlation(const std::string& path) {
  elf::File file(path);
  Correlation correlation{.path = path};
  const elf::Section* const counters = file.find_section("__llvm_prf_cnts");
  if (counters == nullptr) return correlation;
  correlation.counters_address = counters->address;
  correlation.counters_size = counters->size;
  if (const elf::Section* const bitmaps = file.find_section("__llvm_prf_bits"))
    correlation.bitmaps_address = bitmaps->address;

  const elf::Section* const rows = file.find_section("__llvm_covdata");
  const elf::Section* const names = file.find_section("__llvm_covnames");
  if (rows != nullptr && names != nullptr) {
    correlation.rows = file.contents(*rows);
    correlation.name_blob = file.contents(*names);
    return correlation;
  }
  try {
    DescriptionReader(correlation).read(file);
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
  return correlation;
}

/// Those with the build id; or else those that cannot be compared by it.
std::vector<const elf::Binary*> candidates_for(const elf::Binaries& binaries,
                                               const std::string& build_id) {
  std::vector<const elf::Binary*> found;
  const auto add_named = [&](const auto& fits) {
    for (const elf::Binary& binary : binaries.named()) {
      if (fits(binary.build_id())) found.push_back(&binary);
    }
  };
  if (!build_id.empty()) {
    add_named([&](const std::string& id) { return id == build_id; });
    std::ranges::copy_if(binaries.debug_files(build_id), std::back_inserter(found),
                         [&](const elf::Binary* file) { return file->build_id() == build_id; });
  }
  if (found.empty())
    add_named([&](const std::string& id) { return id.empty() || build_id.empty(); });
  return found;
}

[[noreturn]] void refuse_without_binary(const elf::Binaries* binaries,
                                        const std::string& build_id) {
  const std::string whose =
      build_id.empty() ? "its binary" : "the binary with the build id " + elf::hex_of(build_id);
  const std::string other =
      binaries != nullptr && binaries->named().size() == 1
          ? fmt::format(", and {} is another build", binaries->named().front().path())
          : "";
  fail(
      "it holds only counters, and needs correlation with {}{}; give that with --binary-file, "
      "--debug-info or --debug-file-directory",
      whose, other);
}

}  // namespace

std::vector<RawRecord> Correlation::records_for(const RawLayout& layout) const {
  if (rows.empty()) return described;
  std::vector<RawRecord> records = layout.records_in(rows, counters_address, bitmaps_address);
  drop_repeats_and_strays(records, counters_size);
  // Such a build records no values.
  for (RawRecord& record : records) record.has_sites = false;
  return records;
}

const Correlation& correlation_of(const elf::Binary& binary) {
  return binary.facts([&] { return read_correlation(binary.path()); });
}

const Correlation& find_correlation(const elf::Binaries* binaries,
                                    std::span<const std::string> binary_ids,
                                    uint64_t counters_size) {
  const std::string build_id = binary_ids.empty() ? "" : binary_ids.front();
  std::vector<const elf::Binary*> candidates;
  if (binaries != nullptr) candidates = candidates_for(*binaries, build_id);
  if (candidates.empty()) refuse_without_binary(binaries, build_id);

  const Correlation* found = nullptr;
  for (const elf::Binary* binary : candidates) {
    const Correlation& correlation = correlation_of(*binary);
    if (!correlation.has_records() || correlation.counters_size != counters_size) continue;
    if (!build_id.empty() && binary->build_id() == build_id) return correlation;
    if (found != nullptr && std::tie(found->rows, found->described) !=
                                std::tie(correlation.rows, correlation.described)) {
      fail("both {} and {} could have written it; link with --build-id, or give only one",
           found->path, correlation.path);
    }
    found = &correlation;
  }
  if (found != nullptr) return *found;
  const Correlation& first = correlation_of(*candidates.front());
  if (!first.has_records()) {
    fail(
        "{} describes no counters; give the file from before stripping, of a build with "
        "-profile-correlate",
        first.path);
  }
  fail("it has {} bytes of counters, but {} has {}: that is another build", counters_size,
       first.path, first.counters_size);
}

}  // namespace profmill::instr
