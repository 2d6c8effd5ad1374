#include "sample/passes/filter.h"

#include "util/parallel.h"

namespace profmill::sample {

void filter_functions(Profile& profile, const NameFilter& filter) {
  const NameTable& names = *profile.names;
  const bool hashed = profile.properties.hashed;
  if (hashed) filter.require_plain_names();
  parallel_erase_if(profile.functions, [&](const Function& function) {
    if (hashed) return !filter.keeps({names.text(function.name()), true});
    return !filter.keeps({key_text(function, names), false});
  });
}

}  // namespace profmill::sample
