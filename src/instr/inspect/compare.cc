#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "instr/kind.h"
#include "util/fail.h"

namespace profmill::instr {
namespace {

/// The records that are compared.
class RecordChoice {
 public:
  RecordChoice(const Profile& old_profile, const Profile& new_profile, bool context_sensitive)
      : takes_all_(!context_sensitive && !old_profile.properties.has(flag::context_sensitive) &&
                   !new_profile.properties.has(flag::context_sensitive)),
        context_sensitive_(context_sensitive) {
    old_profile.properties.require_mixable("the old profile", new_profile.properties,
                                           "the new one");
  }

  /// Front-end hashes, and IR hashes from before LLVM 9, can have the bit by chance.
  auto of(const Function& function) const {
    return function.records | std::views::filter([this](const Record& record) {
             return takes_all_ || record.is_context_sensitive() == context_sensitive_;
           });
  }

 private:
  bool takes_all_;
  bool context_sensitive_;
};

const Record* partner_of(const Record& record, const Function& other) {
  const auto found = std::ranges::lower_bound(other.records, record.hash, {}, &Record::hash);
  const bool fits = found != other.records.end() && found->hash == record.hash &&
                    found->counters.size() == record.counters.size() &&
                    found->site_counts == record.site_counts && !found->is_pseudo() &&
                    !record.is_pseudo();
  return fits ? &*found : nullptr;
}

/// Adds the record's sums of counters and values to one field of the `overlaps`.
void add_sums(const Record& record, CountOverlaps& overlaps, Uint128 CountOverlap::* sum) {
  if (record.is_pseudo()) return;
  for (const uint64_t counter : record.counters) overlaps[0].*sum += counter;
  record.for_each_site([&](ValueKind kind, std::span<const ValueCount> site) {
    for (const ValueCount& value : site) overlaps[1 + size_t{kind}].*sum += value.count;
  });
}

void add_pair(uint64_t old_count, uint64_t new_count, CountOverlap& counts) {
  counts.overlap +=
      std::min(fraction(old_count, counts.old_sum), fraction(new_count, counts.new_sum));
}

/// Equal values pair up one to one, since a site may hold "unknown" several times.
void add_sites(std::span<const ValueCount> old_site, std::span<const ValueCount> new_site,
               CountOverlap& counts) {
  std::vector<ValueCount> unpaired(new_site.begin(), new_site.end());
  for (const ValueCount& value : old_site) {
    const auto partner = std::ranges::find(unpaired, value.value, &ValueCount::value);
    if (partner == unpaired.end()) continue;
    add_pair(value.count, partner->count, counts);
    unpaired.erase(partner);
  }
}

/// The sums must be complete.
void add_records(const Record& old_record, const Record& new_record, CountOverlaps& overlaps) {
  for (size_t i = 0; i < old_record.counters.size(); ++i)
    add_pair(old_record.counters[i], new_record.counters[i], overlaps[0]);
  std::span<const ValueCount> new_values = new_record.values;
  size_t site = 0;
  old_record.for_each_site([&](ValueKind kind, std::span<const ValueCount> old_site) {
    const size_t size = new_record.site_sizes[site++];
    add_sites(old_site, new_values.first(size), overlaps[1 + size_t{kind}]);
    new_values = new_values.subspan(size);
  });
}

RecordOverlap overlap_of(std::string_view name, const Record& old_record,
                         const Record& new_record) {
  RecordOverlap overlap{std::string(name), new_record.hash, new_record.counters.size()};
  add_sums(old_record, overlap.counts, &CountOverlap::old_sum);
  add_sums(new_record, overlap.counts, &CountOverlap::new_sum);
  add_records(old_record, new_record, overlap.counts);
  return overlap;
}

/// `old_function` is null if there is none of that name.
void add_record(std::string_view name, const Function* old_function, const Record& record,
                const DiffOptions& options, EdgeOverlap& result) {
  const uint64_t largest = record.is_pseudo() ? 0 : std::ranges::max(record.counters);
  if (old_function == nullptr) {
    ++result.only_new;
    add_sums(record, result.counts, &CountOverlap::only_new);
  } else if (largest == 0) {
    ++result.paired;  // as in LLVM, whatever its hash
  } else if (const Record* const partner = partner_of(record, *old_function)) {
    ++result.paired;
    add_records(*partner, record, result.counts);
    if (options.lists(name, largest)) result.listed.push_back(overlap_of(name, *partner, record));
  } else {
    ++result.mismatched;
    add_sums(record, result.counts, &CountOverlap::mismatched);
  }
}

uint64_t samples_of(const Record& record) {
  return measure_of(view_of(record)).samples;
}

void pair_counts(const Function& old_function, const Function& new_function,
                 const RecordChoice& records, FunctionPair& pair) {
  for (const Record& record : records.of(old_function)) {
    const Record* const partner = partner_of(record, new_function);
    if (partner == nullptr) pair.add_counts(samples_of(record), 0);
    for (size_t i = 0; partner != nullptr && i < record.counters.size(); ++i)
      pair.add_counts(record.counters[i], partner->counters[i]);
  }
  for (const Record& record : records.of(new_function)) {
    if (partner_of(record, old_function) == nullptr) pair.add_counts(0, samples_of(record));
  }
}

EdgeOverlap edge_overlap(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options) {
  const RecordChoice records(old_profile, new_profile, options.context_sensitive);
  EdgeOverlap result;
  for (const auto& [profile, sum] :
       {std::pair(&old_profile, &CountOverlap::old_sum), {&new_profile, &CountOverlap::new_sum}}) {
    for (const Function& function : profile->functions) {
      for (const Record& record : records.of(function)) add_sums(record, result.counts, sum);
    }
  }
  for (const auto& [old_function, new_function] : match_by_name(old_profile, new_profile)) {
    if (new_function == nullptr) break;
    for (const Record& record : records.of(*new_function))
      add_record(new_profile.names->text(new_function->name), old_function, record, options,
                 result);
  }
  // Rounding can carry a long sum just past 1.
  for (CountOverlap& counts : result.counts) counts.overlap = std::min(counts.overlap, 1.0);
  return result;
}

Comparison compare(const Profile& old_profile, const Profile& new_profile, bool context_sensitive) {
  const RecordChoice records(old_profile, new_profile, context_sensitive);
  return compare_matches(
      match_by_name(old_profile, new_profile),
      [&](const Function& function) { return std::string(new_profile.names->text(function.name)); },
      [&](const Function& function) {
        uint64_t sum = 0;
        for (const Record& record : records.of(function))
          sum = saturating_add(sum, samples_of(record));
        return sum;
      },
      [&](const Function& a, const Function& b, FunctionPair& pair) {
        pair_counts(a, b, records, pair);
      });
}

}  // namespace

Difference difference_of(const Profile& old_profile, const Profile& new_profile,
                         const DiffOptions& options) {
  if (options.similarity_cutoff > 0)
    fail<UsageError>(
        "--similarity-cutoff does not apply to an instrumentation profile; use --value-cutoff");
  EdgeOverlap edges = edge_overlap(old_profile, new_profile, options);
  Comparison comparison = compare(old_profile, new_profile, options.context_sensitive);
  comparison.similarity = edges.figure();
  return {.comparison = std::move(comparison), .edges = std::move(edges)};
}

double similarity_for_gate(const Profile& old_profile, const Profile& new_profile) {
  const EdgeOverlap plain = edge_overlap(old_profile, new_profile, {});
  const bool has_counts = plain.counts[0].old_sum + plain.counts[0].new_sum > 0;
  return has_counts ? plain.figure()
                    : edge_overlap(old_profile, new_profile, {.context_sensitive = true}).figure();
}

}  // namespace profmill::instr
