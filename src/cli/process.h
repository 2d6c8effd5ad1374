#pragma once

namespace profmill::cli {

/// Sets up signals. Call before any thread starts.
void prepare_process();

}  // namespace profmill::cli
