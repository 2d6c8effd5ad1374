#include "cli/process.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <system_error>
#include <thread>

#ifdef PROFMILL_MIMALLOC
#include <mimalloc.h>
#endif

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "io/temporary_file.h"
#include "util/fail.h"

namespace profmill::cli {
namespace {

/// Leaves no temporary file behind, and then dies of the signal, so that the shell sees the cause.
void stop_on_signal(sigset_t signals) {
  int number = 0;
  if (sigwait(&signals, &number) != 0) return;
  io::abandon_temporaries();
  show_status("");
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  raise(number);
}

void handle_signals() {
  // A closed pipe and a file-size limit become ordinary write errors.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);  // nohup stays in force
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  try {
    std::thread(stop_on_signal, signals).detach();
  } catch (const std::system_error&) {
    // The job can still run, or report why it cannot. The next run removes what a signal leaves.
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  }
}

std::function<void(const char*)> last_words;
std::recursive_mutex ending;

/// An exception that nothing can catch, as from a library's destructor, ends the process as any
/// other failure does.
[[noreturn]] void end_on_uncaught_exception() {
  ending.lock();
  // With no memory at all, even throwing fails, and that leads here a second time.
  if (static bool has_begun = false; std::exchange(has_begun, true)) {
    std::fputs("profmill: error: out of memory\n", stderr);
  } else {
    log_error(current_failure());
  }
  if (const auto words = std::exchange(last_words, nullptr)) words(current_failure());
  io::abandon_temporaries();
  _exit(static_cast<int>(Exit::failed));
}

#ifdef PROFMILL_MIMALLOC
/// Huge pages spare most page faults and TLB misses: a quarter of the time of a large merge.
void tune_allocator(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  mi_option_enable(mi_option_large_os_pages);
  mi_option_set(mi_option_eager_commit_delay, 0);
  // What one input frees, the next needs.
#if MI_MALLOC_VERSION >= 212
  mi_option_set(mi_option_purge_delay, -1);
#else
  mi_option_disable(mi_option_allow_decommit);
#endif
}

// The C++ library allocates before `main`, and with that the first 64 MiB of the heap are mapped.
[[gnu::used, gnu::section(".preinit_array")]] constexpr auto* before_any_library = tune_allocator;
#endif

}  // namespace

void prepare_process() {
  std::set_terminate(end_on_uncaught_exception);
  handle_signals();
}

void allow_huge_pages(bool is_allowed) {
  static const bool is_forbidden = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 0;
  if (!is_forbidden) prctl(PR_SET_THP_DISABLE, is_allowed ? 0 : 1, 0, 0, 0);
}

void end_process_quickly([[maybe_unused]] int status) {
#ifndef __SANITIZE_ADDRESS__
  ending.lock();
  _exit(status);
#endif
}

void set_last_words(std::function<void(const char*)> words) {
  const auto lock = delay_last_words();
  last_words = std::move(words);
}

std::unique_lock<std::recursive_mutex> delay_last_words() {
  return std::unique_lock(ending);
}

}  // namespace profmill::cli

#ifdef PROFMILL_MIMALLOC
// Debian builds mimalloc as C, so its own `operator new` aborts where it should throw. Its
// `operator delete` goes with these.
// NOLINTBEGIN(misc-new-delete-overloads)

namespace {

void* or_throw(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

void* operator new(size_t size) {
  return or_throw(mi_malloc(size));
}

void* operator new[](size_t size) {
  return or_throw(mi_malloc(size));
}

void* operator new(size_t size, std::align_val_t alignment) {
  return or_throw(mi_malloc_aligned(size, static_cast<size_t>(alignment)));
}

void* operator new[](size_t size, std::align_val_t alignment) {
  return or_throw(mi_malloc_aligned(size, static_cast<size_t>(alignment)));
}

// NOLINTEND(misc-new-delete-overloads)
#endif
