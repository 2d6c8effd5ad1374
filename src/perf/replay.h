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
#include "profmill/warning.h"

namespace profmill::perf {

struct Hit {
  /// Null if nothing was mapped there, and only then is `pid` set.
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

  void add(const Total& other);
};

class Replay {
 public:
  explicit Replay(Header& header) : header_(header) {}

  void take(const Record& record);

  /// Call after the last record.
  void finish(Warnings& warnings);

  const std::unordered_map<Hit, Total, Hit::Hash>& hits() const { return hits_; }
  const Processes& processes() const { return processes_; }

 private:
  struct Sample {
    uint64_t address = 0;
    uint64_t period = 0;
    Thread thread;
    uint32_t event = 0;
    bool in_kernel = false;
  };

  /// A sample, or the bytes of a record that changes a process.
  struct Waiting {
    uint64_t time = 0;
    std::variant<Sample, std::string> item;
  };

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
  Processes processes_;
  std::unordered_map<Hit, Total, Hit::Hash> hits_;
  uint64_t samples_ = 0;
  uint64_t lost_ = 0;
  std::unordered_map<const Mapping*, const Mapping*> rebased_;
  /// The last value of each counter of a group, by id and, if each thread has its own, tid.
  std::map<std::pair<uint64_t, uint32_t>, uint64_t> counters_;

  // Linux perf writes each CPU's buffer in turn, so its records wait here to be put in time order.
  std::vector<Waiting> waiting_;
  uint64_t latest_time_ = 0;
  uint64_t end_of_last_round_ = 0;
  uint64_t released_until_ = 0;
  bool has_rounds_ = false;
  bool out_of_order_ = false;
};

}  // namespace profmill::perf
