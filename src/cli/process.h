#pragma once

#include <functional>
#include <mutex>

namespace profmill::cli {

/// Sets up signals, and the handling of exceptions that nothing catches. Call before any thread
/// starts.
void prepare_process();

/// Huge pages make a large job faster, but each that is touched takes 2 MiB. They stay off if the
/// parent process has turned them off.
void allow_huge_pages(bool is_allowed);

/// Exits without waiting for threads or freeing memory, which saves a few percent of a short job.
/// Under the leak checker it returns instead.
void end_process_quickly(int status);

/// Sets what is to be done, with the cause, before such an exception ends the process.
void set_last_words(std::function<void(const char* cause)> words);

/// Makes another thread that would end the process wait, for as long as the result is held.
std::unique_lock<std::recursive_mutex> delay_last_words();

}  // namespace profmill::cli
