// Each struct is taken apart by a structured binding, so that a new option does not compile until
// it is added here.

#include "runtime/fingerprint.h"

#include "util/digest.h"
#include "util/parallel.h"

namespace profmill {
namespace {

std::optional<uint64_t> parts_of(std::optional<Percent> percent) {
  return percent ? std::optional(percent->billionths) : std::nullopt;
}

void add(Digest& digest, const Reading& reading) {
  const auto& [kind, max_size, accept_empty, flow_sensitive, bits, drop_symbols, remapping_file] =
      reading;
  digest.add(kind, max_size, accept_empty, flow_sensitive, bits, drop_symbols);
}

void add(Digest& digest, const Failures& failures) {
  const auto& [mode, max_invalid, max_share] = failures;
  digest.add(mode, max_invalid, parts_of(max_share));
}

void add(Digest& digest, const Passes& passes) {
  const auto& [cold, layout, copy_to_base, keep_patterns, drop_patterns, demangle, everywhere,
               sparse, icf, no_targets, max_targets] = passes;
  const auto& [trim, merge, frames, threshold] = cold;
  digest.add(trim, merge, frames, threshold, layout, copy_to_base, keep_patterns, drop_patterns,
             demangle, everywhere, sparse, icf, no_targets, max_targets);
}

void add(Digest& digest, const Merging& merging) {
  const auto& [shares, match_renamed] = merging;
  digest.add(match_renamed, shares.size());
  for (const auto& [source, part] : shares) digest.add(source, part.billionths);
}

void add(Digest& digest, const Budgets& budgets) {
  const auto& [keep, keep_samples, output_size, fair] = budgets;
  digest.add(keep, parts_of(keep_samples), output_size, fair);
}

void add(Digest& digest, const Gates& gates) {
  const auto& [allow_empty, min_functions, min_retained, baseline, min_overlap] = gates;
  digest.add(allow_empty, min_functions, parts_of(min_retained), baseline, parts_of(min_overlap));
}

void add(Digest& digest, const Encoding& encoding) {
  const auto& [format, gcov_version, gcc, indexed_version, md5, compress, partial, split,
               symbols_file, like_scripts] = encoding;
  digest.add(format, gcov_version, gcc, indexed_version, md5, compress, partial, split,
             like_scripts);
}

}  // namespace

std::string options_fingerprint(const JobContext& context) {
  const Job& job = context.job;
  Digest digest;
  // Two builds with one version number can still differ.
  digest.add(PROFMILL_VERSION, io::digest_of_file("/proc/self/exe"));
  add(digest, job.reading);
  add(digest, job.failures);
  add(digest, job.merging);
  add(digest, job.passes);
  add(digest, job.budgets);
  digest.add(job.explain);
  add(digest, job.gates);
  add(digest, job.encoding);
  if (job.gates.baseline) digest.add(io::digest_of_file(*job.gates.baseline));
  if (job.batch) digest.add(job.batch->codec, job.batch->group_by.has_value());
  digest.add(context.remapping.rules.size());
  for (const auto& [old_name, new_name] : context.remapping.rules) digest.add(old_name, new_name);
  for (const io::ListLine& symbol : context.extra_symbols) digest.add(symbol.text);
  return digest.hex();
}

std::optional<std::string> output_fingerprint(const std::string& of_options,
                                              const PlannedOutput& output) {
  std::vector<std::optional<std::string>> contents(output.inputs.size());
  for_each_index(contents.size(), 1,
                 [&](size_t i) { contents[i] = output.inputs[i]->file.digest(); });
  Digest digest;
  digest.add(of_options);
  for (size_t i = 0; const PlannedInput* input : output.inputs) {
    if (!contents[i]) return std::nullopt;
    digest.add(input->file.relative_path(), input->source, input->given->weight, contents[i++]);
  }
  return digest.hex();
}

}  // namespace profmill
