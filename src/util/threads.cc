// profmill starts its own threads and lends them to oneTBB. oneTBB's workers start each other, and
// one that fails to, as under `ulimit -v`, ends the process. They also could not outnumber the
// cores, or have larger stacks, without settings that apply to the whole process.

#include "util/threads.h"

#include <pthread.h>

#include <atomic>
#include <optional>
#include <vector>

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "util/machine.h"
#include "util/parallel.h"
#include "util/region.h"

namespace profmill {
namespace {

/// Threads that do the tasks of an arena for as long as this lives. Each starts the next, so a
/// short job does not wait for them. If one cannot be started, the others do all the work.
class Helpers {
 public:
  Helpers(tbb::task_arena& arena, size_t count) : arena_(arena), helpers_(count) {
    for (Helper& helper : helpers_) helper.owner = this;
    start(0);
  }
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;

  ~Helpers() {
    is_ending_ = true;
    for (Helper& helper : helpers_) helper.end = {};
    // Once a thread has ended, it is known whether it has started the next.
    for (Helper& helper : helpers_) {
      if (helper.thread) pthread_join(*helper.thread, nullptr);
    }
  }

 private:
  struct Helper {
    Helpers* owner = nullptr;
    std::optional<pthread_t> thread;
    /// A thread that waits for a group does other tasks meanwhile. This group's only task is never
    /// run, so the wait lasts until `end` is cleared.
    Region region;
    tbb::task_group waiting{region.context};
    tbb::task_handle end = waiting.defer([] {});

    ~Helper() {
      end = {};
      waiting.wait();
    }
  };

  void start(size_t index) {
    if (index == helpers_.size() || is_ending_) return;
    // As much as the main thread has: walks of deep trees and the demangler recurse.
    constexpr size_t stack_size = size_t{8} << 20;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    if (pthread_t thread{}; pthread_create(&thread, &attributes, help, &helpers_[index]) == 0)
      helpers_[index].thread = thread;
    pthread_attr_destroy(&attributes);
  }

  static void* help(void* argument) try {
    Helper& helper = *static_cast<Helper*>(argument);
    Helpers& all = *helper.owner;
    all.start(static_cast<size_t>(&helper - all.helpers_.data()) + 1);
    all.arena_.execute([&] { helper.waiting.wait(); });
    return nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;  // it could not join the arena
  }

  tbb::task_arena& arena_;
  std::vector<Helper> helpers_;
  std::atomic<bool> is_ending_ = false;
};

/// How many threads the innermost `with_threads` on this thread has; 0 outside of any.
thread_local size_t threads_at_hand = 0;

}  // namespace

void with_threads(size_t threads, const std::function<void()>& work) {
  if (threads == 0) threads = this_machine().cores;
  if (threads == threads_at_hand) return work();
  // Every slot is reserved, so oneTBB sends no workers of its own.
  tbb::task_arena arena(static_cast<int>(threads), static_cast<unsigned>(threads));
  arena.execute([&] {
    const Helpers helpers(arena, threads - 1);
    const size_t outer = std::exchange(threads_at_hand, threads);
    try {
      work();
    } catch (...) {
      threads_at_hand = outer;
      throw;
    }
    threads_at_hand = outer;
  });
}

void with_any_threads(const std::function<void()>& work) {
  with_threads(threads_at_hand, work);
}

}  // namespace profmill
