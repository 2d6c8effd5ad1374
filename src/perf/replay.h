// Totals samples per address while the records go by. Symbols come later: simpleperf stores them at
// the end of the file, and each address then needs only one look-up.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "perf/header.h"
#include "perf/processes.h"
#include "perf/record_stream.h"
#include "perf/step_counter.h"
#include "profmill/warning.h"

namespace profmill::perf {

struct Hit {
  /// Null if nothing was mapped there. `pid` is set only then, or if no file was.
  const Mapping* mapping = nullptr;
  uint64_t address = 0;
  uint32_t event = 0;
  uint32_t pid = 0;

  bool operator==(const Hit&) const = default;

  struct Hash {
    size_t operator()(const Hit& hit) const noexcept;
  };
};

struct Total {
  uint64_t count = 0;
  /// The number of its first sample.
  uint64_t first = 0;
  bool saturated = false;
  /// `count` adds up their periods.
  uint64_t samples = 0;

  void add(const Total& other);
};

class Replay {
 public:
  /// With `counts_steps`, a sample that has a branch stack adds to `steps` in place of `hits`.
  explicit Replay(Header& header, bool counts_steps = false)
      : header_(header), counts_steps_(counts_steps) {}

  /// Reads a whole recording, and fills in the header. Throws Error, with the offset and cause but
  /// without the path, if any part of it is bad.
  void read(io::InputStream& stream, uint64_t max_size, Warnings& warnings);

  uint64_t samples() const { return samples_; }
  uint64_t lost_samples() const { return std::max(lost_records_, lost_samples_); }
  /// It has a hardware trace, such as Intel PT or Arm's ETM and SPE write.
  bool has_trace() const { return has_trace_; }

  /// By event.
  std::map<uint32_t, StepCounts>& steps() { return steps_; }
  StepCounter& step_counter() { return step_counter_; }

  const std::unordered_map<Hit, Total, Hit::Hash>& hits() const { return hits_; }
  const Processes& processes() const { return processes_; }

 private:
  struct Sample {
    uint64_t address = 0;
    uint64_t period = 0;
    Thread thread;
    uint32_t event = 0;
    bool in_kernel = false;
    bool has_stack = false;
    std::vector<Branch> stack;
  };

  /// A sample, or the bytes of a record that changes a process.
  struct Waiting {
    uint64_t time = 0;
    std::variant<Sample, std::string> item;
  };

  void take(const Record& record);
  void take_loss(Record record);
  void take_own_record(Record record);
  void take_sample(const Record& record);
  void take_group(ByteCursor in, const Event& leader, Sample sample, uint64_t time);
  const Event& event_of_sample(ByteCursor body, uint32_t& index) const;
  uint64_t time_of(const Record& record) const;
  void schedule(Waiting waiting);
  void release(uint64_t until);
  void count(const Sample& sample);
  void change_process(Record record);
  void map(Record record);

  Header& header_;
  bool counts_steps_;
  Processes processes_;
  StepCounter step_counter_{processes_};
  std::map<uint32_t, StepCounts> steps_;
  std::unordered_map<Hit, Total, Hit::Hash> hits_;
  uint64_t samples_ = 0;
  /// Newer releases of perf state the same loss in both ways.
  uint64_t lost_records_ = 0;
  uint64_t lost_samples_ = 0;
  bool has_trace_ = false;
  std::unordered_map<const Mapping*, const Mapping*> rebased_;
  /// The last value of each counter of a group, by id and, if each thread has its own, tid.
  std::map<std::pair<uint64_t, uint32_t>, uint64_t> counters_;

  // Linux perf writes each CPU's buffer in turn, so its records wait here to be put in time order.
  std::vector<Waiting> waiting_;
  size_t waiting_branches_ = 0;
  uint64_t latest_time_ = 0;
  uint64_t end_of_last_round_ = 0;
  uint64_t released_until_ = 0;
  bool has_rounds_ = false;
  bool out_of_order_ = false;
};

}  // namespace profmill::perf
