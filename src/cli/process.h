#pragma once

#include <functional>

namespace profmill::cli {

/// Sets up signals, and the handling of exceptions that nothing catches. Call before any thread
/// starts.
void prepare_process();

/// Sets what is to be done, with the cause, before such an exception ends the process. Call while
/// no job is running.
void set_last_words(std::function<void(const char* cause)> words);

}  // namespace profmill::cli
