#pragma once

#include <optional>
#include <string>

#include "profmill/job.h"
#include "profmill/ledger.h"

namespace profmill {

// Each of these returns why the result is not good enough, or nothing.

std::optional<std::string> check_inputs(const Ledger& ledger, const Failures& failures);

std::optional<std::string> check_figures(const Ledger& ledger, const Gates& gates);

/// The part of `check_figures` that also applies to the totals of a batch.
std::optional<std::string> check_retention(const Ledger& ledger, const Gates& gates);

std::optional<std::string> check_similarity(double similarity, const std::string& baseline,
                                            Percent least);

}  // namespace profmill
