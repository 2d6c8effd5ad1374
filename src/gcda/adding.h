// The arithmetic of counters. Its aim is the file that one program would have left after doing all
// the runs itself. Unlike that program, it keeps every value of a site until the file is written,
// so that the order of the runs does not decide which survive.
#pragma once

#include "gcda/profile.h"

namespace profmill::gcda {

/// Adds the counts and the account. The outlines must have no difference, and ours stays as it is.
void add(ObjectFile& ours, ObjectFile theirs);

/// Scales what counts events. Masks and the order of first calls stay.
void scale_counts(ObjectFile& object, const Scale& scale);

/// Adds up the object files that have one name.
void join_repeats(Profile& profile);

/// Whether adding in another order could give another result, which is so for GCC 9's sites.
bool depends_on_order(const ObjectFile& object);

/// Leaves each site the most frequent values that it has room for. Returns how many are dropped.
uint64_t cut_sites(ObjectFile& object);

/// A site's values and counts, the most frequent first.
std::vector<std::pair<uint64_t, uint64_t>> by_frequency(const Site& site);

}  // namespace profmill::gcda
