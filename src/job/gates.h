#pragma once

#include <optional>
#include <string>

#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

/// Marks the empty files that lie among raw profiles; see `Failures::mode`.
void excuse_empty_inputs(Ledger& ledger, const Failures& failures);

/// The message for a bad input, with its path.
std::string failure_of(const InputRecord& input);

// Each of these returns why the result is not good enough, or nothing.

std::optional<std::string> check_inputs(const Ledger& ledger, const Failures& failures);

std::optional<std::string> check_figures(const Ledger& ledger, const Gates& gates);

/// The part of `check_figures` that also applies to the totals of a batch.
std::optional<std::string> check_retention(const Ledger& ledger, const Gates& gates);

/// The files that the baseline gate is about. A member of an archive is as old as the archive.
struct GatedFiles {
  std::string baseline;
  std::string baseline_on_disk;
  std::string output_on_disk;
};

/// Judges the ledger's similarity. Where an option lets it pass, the ledger gets a warning.
std::optional<std::string> check_similarity(Ledger& ledger, const Gates& gates,
                                            const GatedFiles& files);

}  // namespace profmill
