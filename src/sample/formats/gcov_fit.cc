#include "sample/formats/gcov_fit.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "sample/model/rewrite.h"
#include "sample/model/summary.h"
#include "util/fail.h"
#include "util/parallel_sort.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

constexpr auto is_far = [](const Entry& entry) {
  return entry.location.line() > max_line_offset && entry.kind() <= EntryKind::function;
};

/// What in a profile is too large for the format.
struct Excess {
  uint64_t largest_count = 0;
  uint32_t largest_discriminator = 0;
  uint64_t far_records = 0;
  uint64_t other_totals = 0;

  /// Returns the total that a gcov reader would give the function: the sum of all lines in it.
  uint64_t add(const Entry& function) {
    uint64_t sum = 0;
    for (const Entry& child : children(function)) {
      if (child.kind() != EntryKind::line && child.kind() != EntryKind::function) continue;
      largest_discriminator = std::max(largest_discriminator, child.location.discriminator());
      far_records += child.location.line() > max_line_offset ? 1U : 0U;
      sum = saturating_add(sum, child.kind() == EntryKind::line ? add_line(child) : add(child));
    }
    other_totals += sum != function.count ? 1U : 0U;
    return sum;
  }

  uint64_t add_line(const Entry& line) {
    for (const Entry& entry : std::span(&line, line.size()))
      largest_count = std::max(largest_count, entry.count);
    return line.count;
  }
};

Excess measure(const Profile& profile) {
  const std::vector<std::span<const Function>> batches = batches_of(profile.functions);
  std::vector<Excess> subtotals(batches.size());
  for_each_index(batches.size(), 1, [&](size_t i) {
    Excess subtotal;
    for (const Function& function : fetched_ahead(batches[i])) {
      subtotal.largest_count = std::max(subtotal.largest_count, function.head);
      subtotal.add(function.root());
    }
    subtotals[i] = subtotal;
  });
  Excess all;
  for (const Excess& subtotal : subtotals) {
    all.largest_count = std::max(all.largest_count, subtotal.largest_count);
    all.largest_discriminator = std::max(all.largest_discriminator, subtotal.largest_discriminator);
    all.far_records += subtotal.far_records;
    all.other_totals += subtotal.other_totals;
  }
  return all;
}

/// Drops what the format has no place for, and fits locations into 16 and 16 bits.
void fit_entries(Profile& profile, bool old_gcc, Warnings& warnings) {
  const Excess excess = measure(profile);
  if (excess.other_totals > 0) {
    warnings.push_back({Warning::Kind::gcov_totals, {excess.other_totals}});
  }
  if (excess.far_records > 0) drop_far_records(profile, warnings);
  // The low 8 bits of a flow-sensitive discriminator are the ordinary one.
  const bool mask = profile.properties.flow_sensitive || excess.largest_discriminator > 0xffff;
  const uint32_t line_bits = mask ? 0xff : 0xffff;
  if (mask) {
    warnings.push_back({Warning::Kind::gcov_discriminators});
  }
  rewrite_entries(profile, [&](Entry& entry) {
    // GCC 12 and older match an inlined call only at discriminator 0.
    const uint32_t kept_bits = old_gcc && entry.kind() == EntryKind::function ? 0 : line_bits;
    entry.location = {entry.location.line(), entry.location.discriminator() & kept_bits};
    return entry.kind() <= EntryKind::function;
  });
}

/// GCC 15 and older cut a name at its first dot. GCC 16 knows only the suffixes of its own clones,
/// and would ignore the functions that have LLVM's.
std::string without_suffixes(std::string_view symbol, GcovVersion version) {
  if (version == GcovVersion::legacy) return std::string(symbol);
  const size_t dot = std::min(symbol.find('.', 1), symbol.size());
  std::string name(symbol.substr(0, dot));
  if (version != GcovVersion::v3) return name;

  constexpr std::array<std::string_view, 7> clones = {"part", "isra",   "constprop", "lto_priv",
                                                      "llvm", "__uniq", "cold"};
  bool after_clone = false;
  for (std::string_view rest = symbol.substr(dot); !rest.empty();) {
    const std::string_view suffix = rest.substr(0, rest.find('.', 1));
    rest.remove_prefix(suffix.size());
    const bool is_clone_number = after_clone && is_digits(suffix.substr(1));
    after_clone = std::ranges::count(clones, suffix.substr(1)) > 0;
    if (!after_clone && !is_clone_number) name += suffix;
  }
  return name;
}

void fit_names(Profile& profile, GcovVersion version, Warnings& warnings) {
  NameTable& names = *profile.names;
  const size_t collisions = rename(profile, [&](NameId name) {
    const std::string_view text = names.text(name);
    if (text.empty() || text.find('\0') != std::string_view::npos)
      fail("gcov cannot hold the name {}", quote(text));
    const std::string fitted = gcc_name(text, version);
    return fitted == text ? name : names.intern(fitted);
  });
  if (collisions > 0) {
    warnings.push_back({Warning::Kind::gcov_names, {collisions}});
  }
}

void fit_counts(Profile& profile, unsigned safe_bits, Warnings& warnings) {
  const uint64_t largest_safe_count = uint64_t{1} << safe_bits;
  const uint64_t largest = measure(profile).largest_count;
  if (largest <= largest_safe_count) return;
  const uint64_t factor = (largest - 1) / largest_safe_count + 1;
  for_each_item(profile.functions, [&](Function& function) {
    scale_counts(function, [&](uint64_t count, bool& /*saturated*/) {
      return count == 0 ? 0 : std::max<uint64_t>(1, count / factor);
    });
  });
  warnings.push_back(
      {Warning::Kind::gcov_scaled, {}, fmt::to_string(factor), std::to_string(safe_bits)});
}

}  // namespace

std::string gcc_name(std::string_view symbol, GcovVersion version) {
  std::string name = without_suffixes(symbol, version);
  // Unified constructors and destructors have no symbol, so a reference to one would not link.
  for (const std::string_view ending : {"C4Ev", "D4Ev", "C4EPKc", "C4EPKcRKS2_"}) {
    if (name.size() >= ending.size() + 2 && name.ends_with(ending))
      name[name.size() - ending.size() + 1] = '2';
  }
  return name;
}

bool has_far_records(const Profile& profile) {
  std::atomic<bool> found = false;
  for_each_item(profile.functions, [&](const Function& function) {
    if (std::ranges::any_of(function.tree, is_far)) found = true;
  });
  return found;
}

void drop_far_records(Profile& profile, Warnings& warnings) {
  warnings.push_back({Warning::Kind::gcov_line_offsets,
                      {measure(profile).far_records},
                      std::to_string(max_line_offset)});
  remove_entries(profile, is_far);
}

void fit_to_gcov(Profile& profile, GcovVersion version, std::optional<unsigned> gcc_release,
                 Warnings& warnings) {
  if (profile.properties.hashed)
    fail("gcov cannot hold MD5 hashes, since GCC needs the names; use --extbinary");
  if (profile.properties.probes) {
    fail("gcov cannot hold pseudo-probes, which GCC would take for line offsets; use --extbinary");
  }
  if (profile.properties.contexts) profile = without_contexts(std::move(profile));
  fit_entries(profile, gcc_release && *gcc_release <= 12, warnings);
  fit_names(profile, version, warnings);
  if (version != GcovVersion::legacy) {
    // GCC 9 to 15 compute wrong branch probabilities once a count reaches 2^37, and 16 near 2^60.
    fit_counts(profile, version == GcovVersion::v3 ? 59 : 36, warnings);
    profile.gcov.modules.clear();  // any module crashes GCC
  }
  if (const size_t ambiguous = profile.gcov.names_with_several_files();
      ambiguous > 0 && version == GcovVersion::v3) {
    warnings.push_back({Warning::Kind::gcov_source_files, {ambiguous}});
  }
  sort_in_parallel(profile.functions, [&](const Function& a, const Function& b) {
    return profile.names->less(a.name(), b.name());
  });
}

}  // namespace profmill::sample
