// The library is as safe as the program.

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>
#include <thread>

#include "profmill/run.h"
#include "support/job_test.h"
#include "support/random_profile.h"

namespace {

/// The allocation that brings this to 0 fails.
std::atomic<int64_t> allocations_until_failure = -1;

}  // namespace

// AddressSanitizer needs its own.
#if !PROFMILL_SANITIZED
void* operator new(size_t size) {
  void* const memory = --allocations_until_failure == 0 ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}
#endif

namespace profmill::test {
namespace {

TEST(Check, RefusesEachValueThatIsOutOfRange) {
  const Job good{.inputs = {{"in"}}};
  EXPECT_NO_THROW(check(good));
  constexpr Percent too_much{Percent::whole + 1};
  const auto refuses = [&](const char* phrase, const std::function<void(Job&)>& spoil) {
    Job job = good;
    spoil(job);
    EXPECT_THAT([&] { check(job); }, testing::ThrowsMessage<UsageError>(HasSubstr(phrase)));
    EXPECT_THROW(run(job), UsageError) << phrase;
  };
  refuses("--keep-samples", [&](Job& job) { job.budgets.keep_samples = too_much; });
  refuses("--min-retained", [&](Job& job) { job.gates.min_retained = too_much; });
  refuses("--min-overlap", [&](Job& job) { job.gates.min_overlap = too_much; });
  refuses("--max-invalid", [&](Job& job) { job.failures.max_invalid_share = too_much; });
  refuses("--redact-icf", [](Job& job) { job.passes.icf_group_size = 0; });
  refuses("--redact-icf", [](Job& job) { job.passes.icf_group_size = 1; });
  refuses("--indexed-version", [](Job& job) { job.encoding.indexed_version = 99; });
  refuses("--for-gcc", [](Job& job) { job.encoding.gcc_release = 3; });
  refuses("--keep", [](Job& job) { job.budgets.keep = 0; });
  refuses("--output-size-limit", [](Job& job) { job.budgets.output_size = 0; });
  refuses("--latest", [](Job& job) { job.selection.latest = 0; });
  refuses("bits", [](Job& job) { job.reading.discriminator_bits = 64; });
  refuses("--num-threads", [](Job& job) { job.threads = size_t{1} << 40; });
  refuses("shards",
          [](Job& job) { job.sharding = {.count = size_t{1} << 40, .parts_folder = "p"}; });
  refuses("share", [](Job& job) { job.merging.shares = {{"inputs", {~uint64_t{0}}}}; });
  refuses("format", [](Job& job) { job.encoding.format = std::bit_cast<Format>(uint8_t{9}); });
  refuses("--gcov-version",
          [](Job& job) { job.encoding.gcov_version = std::bit_cast<GcovVersion>(9); });
  refuses("path", [](Job& job) { job.output = ""; });
}

using Library = JobTest;

TEST_F(Library, RefusesAJobThatWouldHarmItsInputs) {
  write("in/a", small_profile);
  EXPECT_THROW(run({.inputs = {{folder() / "in"}}, .batch = Batch{folder() / "in"}}), UsageError);
}

TEST_F(Library, ACancelledJobFailsAndLeavesTheOldOutput) {
  write("out", "old");
  succeeds("mkfifo pipe");
  std::stop_source cancel;
  // The job has opened its input by the time that it is cancelled, and cannot end before that.
  const std::jthread feeder([&] {
    std::ofstream pipe(folder() / "pipe");
    cancel.request_stop();
    pipe << small_profile;
  });
  Progress progress;
  const Ledger ledger = run({.inputs = {{folder() / "pipe"}}, .output = folder() / "out"}, progress,
                            cancel.get_token())
                            .ledger;
  EXPECT_EQ(ledger.status, Ledger::Status::failed);
  EXPECT_EQ(ledger.error, "the job was cancelled");
  EXPECT_EQ(read("out"), "old");
  EXPECT_EQ(temporaries(), "");
}

#if !PROFMILL_SANITIZED
TEST_F(Library, WhicheverAllocationFailsNoWrongFileIsCommittedOrRecorded) {
  for (uint64_t seed = 0; seed < 4; ++seed)
    write(fmt::format("in/{}/{}", seed % 2, seed), random_profile(seed, {.functions = 40}));
  succeeds(
      "gzip in/0/0; profmill merge in/1/1 --compress-all-sections -o in/1/1; tar -cf p.tar in/1; "
      "rm -r in/1");
  const Job job{.inputs = {{folder() / "in"}, {folder() / "p.tar"}},
                .failures = {.mode = FailureMode::skip},
                .budgets = {.keep = 10},
                .batch = Batch{.folder = folder() / "out", .codec = Codec::gzip},
                .threads = 3};
  ASSERT_EQ(run(job).ledger.status, Ledger::Status::done);
  std::map<std::string, std::string> clean;
  const auto outputs = [&] {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder() / "out")) {
      if (entry.is_regular_file() && entry.path().parent_path().filename() != ".profmill")
        files[entry.path()] = read(entry.path());
    }
    return files;
  };
  clean = outputs();

  size_t failures = 0;
  for (int64_t number = 1;; number += 1 + number / 400) {
    SCOPED_TRACE(number);
    std::filesystem::remove_all(folder() / "out");
    std::filesystem::create_directory(folder() / "out");
    std::optional<Outcome> outcome;
    allocations_until_failure = number;
    try {
      outcome = run(job);
    } catch (const std::bad_alloc&) {
      outcome.reset();
    }
    const int64_t left = allocations_until_failure.exchange(-1);
    if (outcome && outcome->ledger.status == Ledger::Status::done) {
      ASSERT_EQ(outputs(), clean);
    } else {
      ++failures;
      ASSERT_EQ(outcome ? outcome->ledger.error : "out of memory", "out of memory");
      ASSERT_THAT(outputs(), testing::IsSubsetOf(clean));
    }
    ASSERT_EQ(run(job).ledger.status, Ledger::Status::done);
    ASSERT_EQ(outputs(), clean);
    if (left > 0) break;
  }
  EXPECT_GT(failures, 100);
}
#endif

}  // namespace
}  // namespace profmill::test
