#include "instr/model/rewrite.h"
#include "instr/passes/passes.h"

namespace profmill::instr {

std::set<uint32_t> filter_functions(Profile& profile, const NameFilter& filter) {
  NameFilter::Choice choice = filter.choose(profile.functions.size(), [&](size_t i) {
    return NameFilter::Spellings{.named =
                                     filter.spell(profile.names->text(profile.functions[i].name))};
  });
  erase_marked(profile.functions, choice.dropped);
  return std::move(choice.matched);
}

void drop_unused(Profile& profile) {
  const auto is_zero = [](auto value) { return value == 0; };
  // A function that only returns may have run without raising a counter.
  std::vector<bool> is_traced(profile.names->size());
  for (const Trace& trace : profile.traces) {
    for (const NameId name : trace.functions) is_traced[index_of(name)] = true;
  }
  parallel_erase_if(profile.functions, [&](const Function& function) {
    return !is_traced[index_of(function.name)] &&
           std::ranges::all_of(function.records, [&](const Record& record) {
             return std::ranges::all_of(record.counters, is_zero) &&
                    std::ranges::all_of(record.bitmap, is_zero);
           });
  });
}

void limit_call_targets(Profile& profile, size_t most) {
  edit_targets(profile, [&](ValueKind kind, std::vector<ValueCount>& targets) {
    if (kind == call_target) targets.resize(std::min(targets.size(), most));
  });
}

}  // namespace profmill::instr
