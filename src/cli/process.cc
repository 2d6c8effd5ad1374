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

void tune_allocator() {
#ifdef PROFMILL_MIMALLOC
  mi_option_enable(mi_option_large_os_pages);
#endif
}

}  // namespace

void prepare_process() {
  tune_allocator();
  handle_signals();
}

}  // namespace profmill::cli
