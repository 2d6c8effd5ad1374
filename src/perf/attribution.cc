#include "perf/attribution.h"

#include <algorithm>

#include "io/place.h"
#include "perf/elf_files.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::perf {
namespace {

/// A module may be mapped as `[snd_usb]` or as `/lib/modules/snd-usb.ko.xz`.
std::string module_name(std::string_view path) {
  path = io::split_path(path).second;
  consume(path, "[");
  std::string name(path.substr(0, std::min(path.find(".ko"), path.find(']'))));
  std::ranges::replace(name, '-', '_');
  return name;
}

bool has_name_of(const Mapping& file, const elf::Binary& binary) {
  const std::string_view name = io::split_path(binary.path()).second;
  if (file.is_kernel_itself()) return name.starts_with("vmlinux");
  if (name.ends_with(".ko")) return module_name(file.path) == module_name(name);
  const std::string_view mapped = io::split_path(file.path).second;
  return mapped == name ||
         (mapped.ends_with(" (deleted)") && mapped.substr(0, mapped.rfind(' ')) == name);
}

/// Turns the positions in one file into a binary's addresses.
struct Translation {
  std::optional<uint32_t> binary;
  /// For the kernel and its modules, the address at position 0. Else the positions are offsets.
  std::optional<uint64_t> base;
  std::span<const elf::Segment> segments;

  uint64_t address_of(uint64_t site) const {
    const uint64_t position = StepCounter::position_of(site);
    if (position == StepCounter::last_position) return Step::stray;
    return base ? *base + position : elf::code_address(segments, position).value_or(Step::stray);
  }
};

Translation translation_of(const Mapping& file, uint32_t binary, const elf::Program& program) {
  if (!file.in_kernel) return {binary, std::nullopt, program.segments()};
  if (!file.is_kernel_itself()) return {binary, 0};
  const std::string_view mark = std::string_view(file.path).substr(kernel_name.size());
  if (file.file_offset == 0 || mark.empty()) {
    fail(
        "it does not say where the kernel was loaded; record as root, or with the setting "
        "kernel.kptr_restrict at 0");
  }
  if (!program.kernel_mark(mark))
    fail("{} lacks the kernel's symbol {}", program.path(), quote(mark));
  return {binary, program.kernel_mark(mark)};
}

}  // namespace

std::optional<uint32_t> Attribution::identify(const Mapping& file, std::string_view build_id,
                                              uint64_t ranges) {
  uint64_t& of_file = ranges_by_file_[file.path];
  of_file = saturating_add(of_file, ranges);
  const std::string_view recorded = comparable_id(build_id);
  const std::span profiled = binaries_.profiled();
  for (uint32_t i = 0; i < profiled.size() && !recorded.empty(); ++i) {
    if (comparable_id(profiled[i]->build_id()) == recorded) return i;
  }
  std::optional<uint32_t> found;
  for (uint32_t i = 0; i < profiled.size(); ++i) {
    const elf::Binary& binary = *profiled[i];
    if (!has_name_of(file, binary)) continue;
    if (!recorded.empty() && !binary.build_id().empty()) {
      other_builds_[i] =
          fmt::format("its {} has the build id {}, but {} has {}", printable(file.path),
                      elf::hex_of(recorded), binary.path(), elf::hex_of(binary.build_id()));
    } else if (const std::optional<uint32_t> other = std::exchange(found, i)) {
      fail("its {} has no build id, and could be {} or {}; give only one of those",
           printable(file.path), profiled[*other]->path(), binary.path());
    }
  }
  return found;
}

uint32_t Attribution::only_binary() const {
  if (binaries_.profiled().size() > 1)
    fail("it does not say which file its addresses are in, so give only one --profiled-binary");
  return 0;
}

const elf::Program& Attribution::program_of(uint32_t binary) const {
  return binaries_.program_of(*binaries_.profiled()[binary]);
}

void Attribution::add(uint32_t binary, const Step& step, uint64_t count) {
  const auto [place, is_new] = places_.try_emplace(binary, recorded_.binaries.size());
  if (is_new) recorded_.binaries.push_back({.binary = binary});
  recorded_.binaries[place->second].steps.push_back({step, count});
}

std::vector<uint64_t> Attribution::count_ranges(const StepCounts& counts, size_t files) {
  std::vector<uint64_t> ranges(files);
  for (const auto& [step, count] : counts) {
    if (!step.has_range()) continue;
    uint64_t& of_file = ranges[StepCounter::file_of(step.begin)];
    of_file = saturating_add(of_file, count);
    totals().ranges = saturating_add(totals().ranges, count);
  }
  return ranges;
}

void Attribution::add_sites(const StepCounts& counts, const StepCounter& counter,
                            const std::function<std::string(const Mapping&)>& build_id_of) {
  const std::span files = counter.files();
  const std::vector<uint64_t> ranges = count_ranges(counts, files.size());
  std::vector<Translation> translations(files.size());
  for (size_t i = 1; i < files.size(); ++i) {
    if (const std::optional<uint32_t> binary =
            identify(*files[i], build_id_of(*files[i]), ranges[i]))
      translations[i] = translation_of(*files[i], *binary, program_of(*binary));
  }

  const auto binary_at = [&](uint64_t site) {
    return site == Step::absent ? std::nullopt : translations[StepCounter::file_of(site)].binary;
  };
  const auto address_in = [&](uint32_t binary, uint64_t site) {
    if (binary_at(site) != binary) return site == Step::absent ? Step::absent : Step::elsewhere;
    return translations[StepCounter::file_of(site)].address_of(site);
  };
  for (const auto& [sites, count] : counts) {
    // The range belongs to the file in which it ends, and the branch to that of its target.
    const auto seen_from = [&, &step = sites](uint32_t binary) {
      const auto address = [&](uint64_t site) { return address_in(binary, site); };
      return Step{binary_at(step.end) == binary ? address(step.begin) : Step::absent,
                  address(step.end),
                  binary_at(step.target) == binary ? address(step.target) : Step::absent};
    };
    const auto [of_end, of_target] = std::pair(binary_at(sites.end), binary_at(sites.target));
    if (of_end) add(*of_end, seen_from(*of_end), count);
    if (of_target && of_target != of_end) add(*of_target, seen_from(*of_target), count);
  }
}

std::vector<std::pair<const elf::Symbol*, uint64_t>> ranges_by_symbol(
    const Recorded& recorded, const elf::Binaries& binaries) {
  boost::unordered_flat_map<const elf::Symbol*, uint64_t> sums;
  for (const BinarySteps& binary : recorded.binaries) {
    const elf::Program& program = binaries.program_of(*binaries.profiled()[binary.binary]);
    for (const auto& [step, count] : binary.steps) {
      if (!step.has_range()) continue;
      uint64_t& sum = sums[program.function_around(step.begin)];
      sum = saturating_add(sum, count);
    }
  }
  return {sums.begin(), sums.end()};
}

Recorded Attribution::finish(Warnings& warnings) && {
  for (const auto& [binary, finding] : other_builds_) {
    if (recorded_.binaries.empty()) fail("it was recorded from another build: {}", finding);
    warnings.push_back({Warning::Kind::other_build, {}, finding});
  }
  constexpr size_t most_named = 5;
  std::vector<std::pair<std::string, uint64_t>> files(ranges_by_file_.begin(),
                                                      ranges_by_file_.end());
  std::ranges::stable_sort(files, std::greater(), &std::pair<std::string, uint64_t>::second);
  for (const auto& [path, ranges] : std::span(files).first(std::min(files.size(), most_named)))
    totals().files.insert(path);
  return std::move(recorded_);
}

}  // namespace profmill::perf
