#pragma once

#include <string>
#include <vector>

#include "instr/profile.h"
#include "io/sink.h"
#include "profmill/job.h"
#include "profmill/warning.h"

namespace profmill::instr {

/// Any format but text means indexed. Says once what the format cannot hold, and throws where that
/// would make the profile wrong. For text, leaves the functions in name order.
void fit_to_format(Profile& profile, Format format, const Encoding& encoding, Warnings& warnings);

void write_profile(const Profile& profile, Format format, const Encoding& encoding, io::Sink& sink);

}  // namespace profmill::instr
