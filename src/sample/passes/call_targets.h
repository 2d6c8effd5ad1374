#pragma once

#include "sample/profile.h"

namespace profmill::sample {

/// Call targets can make code look alive that the linker would otherwise drop. Line counts stay.
void remove_call_targets(Profile& profile);

}  // namespace profmill::sample
