#include "cli/process.h"

#include <csignal>
#include <thread>

#ifdef PROFMILL_MIMALLOC
#include <mimalloc.h>
#endif

#include "cli/console.h"
#include "io/temporary_file.h"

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
  std::thread(stop_on_signal, signals).detach();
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
  handle_signals();
}

}  // namespace profmill::cli
