#include "job/streamed_merge.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>

#include "job/plan/runs.h"
#include "job/plan/selection.h"
#include "job/survey.h"

namespace profmill {

/// Functions that are joined after the merge, by renaming or by shares, need the true order of
/// their inputs. A pipe that is no archive could not be read again after a surprise.
bool can_stream(const Plan& plan) {
  const Job& job = plan.job();
  const auto has_input = [&](const auto& is_such) {
    return std::ranges::any_of(plan.inputs, is_such, &PlannedInput::file);
  };
  return plan.request.merges_inputs && !job.batch && !job.sharding && !job.dry_run &&
         !job.selection.latest && !job.selection.max_age && !job.merging.half_life &&
         !needs_survey(job) && job.merging.shares.empty() && !job.merging.match_renamed &&
         !job.reading.remapping_file && has_input(&io::FoundFile::is_archive) &&
         !has_input(holds_runs) &&
         !has_input([](const io::FoundFile& file) { return file.is_pipe && !file.is_archive; });
}

class StreamedMerge::Streaming : public Stages {
 public:
  Streaming(const JobContext& context, StreamedMerge& result) : context_(context), result_(result) {
    for (const PlannedInput& input : context.plan.inputs) {
      if (input.is_chosen()) context.progress.total_bytes += input.file.size;
    }
  }

  /// Returns false after a surprise.
  bool run() {
    GraphShape shape = shape_for(context_.job, 1);
    // Decoding ahead keeps the threads busy. Four inputs each were no faster, and took 15% more
    // memory.
    shape.inputs_per_thread = 2;
    run_graph(shape, *this);
    if (is_surprised()) return false;
    const StageClock::Timer timer(context_.clock, "gather");
    Warnings repeated_later;
    result_.sum_ = accumulator_.finish(repeated_later);
    result_.sources_ = origins_.sources();
    result_.order_may_matter_ = accumulator_.order_may_matter();
    return true;
  }

  std::optional<NextInput> next() override {
    const StageClock::Timer timer(context_.clock, "extract");
    const std::vector<PlannedInput>& inputs = context_.plan.inputs;
    next_.reset();
    for (; position_ < inputs.size() && !is_surprised(); ++position_) {
      const PlannedInput& input = inputs[position_];
      if (!input.is_chosen() || !input.file.error.empty()) continue;
      if (input.file.is_archive) {
        noting_surprise([&] { next_ = next_member(input); });
      } else {
        next_ = inputs[position_++];
        context_.progress.bytes += input.file.size;
      }
      if (next_) return NextInput{.cost = next_->file.plain_size};
    }
    return std::nullopt;
  }

  void fetch(size_t number) override {
    context_.check_cancelled();
    ++context_.progress.total_inputs;
    InFlight& input = start(number);
    if (!input.file.member) return;
    bool is_borrowed = false;
    noting_surprise([&] {
      const StageClock::Timer timer(context_.clock, "extract");
      io::ArchiveStream::Contents contents = archive_->contents();
      input.contents = std::move(contents.bytes);
      is_borrowed = contents.is_borrowed;
    });
    if (is_borrowed) load(number);
  }

  void load(size_t number) override {
    InFlight& input = in_flight(number);
    if (std::exchange(input.is_loaded, true) || is_surprised()) return;
    const StageClock::Timer timer(context_.clock, "load");
    Arrival& arrival = input.arrival;
    try {
      io::Decoded decoded = input.contents ? io::decode_member(*std::move(input.contents))
                                           : io::FetchedInput(input.file).open(false);
      input.counts = accumulator_.load(decoded, arrival.origin, arrival.notes.warnings);
      if (kind_of(*input.counts) == ProfileKind::gcda) has_failed_ = true;
      arrival.notes.size = AnyAccumulator::size_of(*input.counts);
      arrival.header = AnyAccumulator::header_of(*input.counts);
    } catch (const Error& error) {
      arrival.notes.reject(error, context_.redaction);
      if (const auto& member = input.file.member)
        noting_surprise([&] { input.archive->check(*member); });
    }
  }

  bool admit(size_t number) override {
    InFlight& input = in_flight(number);
    bool must_fold = false;
    if (std::optional<AnyAccumulator::Loaded>& counts = input.counts; counts && !is_surprised())
      noting_surprise([&] { must_fold = accumulator_.admit(*counts, input.file.path); });
    return must_fold;
  }

  void fold(size_t number, size_t lane) override {
    const StageClock::Timer timer(context_.clock, "fold");
    if (auto& counts = in_flight(number).counts) accumulator_.fold(*counts, lane);
  }

  void release(size_t number) override {
    ++context_.progress.inputs;
    std::unique_lock lock(mutex_);
    const auto freed_outside_the_lock = in_flight_.extract(number);
    lock.unlock();
  }

  void finish(size_t /*output*/) override {}

 private:
  struct InFlight {
    Arrival& arrival;
    io::FoundFile file;
    std::shared_ptr<const io::ArchiveStream> archive;
    std::optional<io::InputStream> contents;
    bool is_loaded = false;
    std::optional<AnyAccumulator::Loaded> counts;
  };

  bool is_surprised() const {
    return has_failed_ || (is_out_of_order_ && accumulator_.order_may_matter());
  }

  /// The error needs no keeping: listing the archives first meets it again, in its proper place.
  template <class Step>
  void noting_surprise(const Step& step) try {
    step();
  } catch (const Error&) {
    has_failed_ = true;
  }

  /// The next member that the job seems to want; none after the last.
  std::optional<PlannedInput> next_member(const PlannedInput& archive) {
    io::InputReader& reader = context_.reader;
    if (!archive_) {
      archive_ = reader.stream(archive.file);
      last_path_.clear();
      progress_ = 0;
    }
    while (std::optional<io::Member> member = archive_->next_file()) {
      context_.check_cancelled();
      context_.progress.bytes += archive_->progress() - progress_;
      progress_ = archive_->progress();
      io::FoundFile file = reader.member_of(archive.file, *std::move(member));
      if (!file.error.empty() || !selector_.would_choose(file)) continue;
      if (is_object_file(file.path)) fail("a run can only be read whole");
      if (file.path < last_path_) is_out_of_order_ = true;
      last_path_ = file.path;
      std::string source = selector_.source_of(file, context_.plan.given(archive).source);
      return PlannedInput{
          .file = std::move(file), .root = archive.root, .source = std::move(source)};
    }
    reader.note_members(archive.file, archive_->members());
    archive_.reset();
    return std::nullopt;
  }

  InFlight& start(size_t number) {
    PlannedInput& input = next_.value();  // NOLINT(bugprone-unchecked-optional-access)
    Arrival& arrival = *result_.arrivals_.emplace_back(std::make_unique<Arrival>(
        Arrival{.root = input.root, .path = input.file.path, .origin = origins_.next(input)}));
    if (input.file.member) arrival.entry = input.file.member->entry;
    const std::scoped_lock lock(mutex_);
    return in_flight_.emplace(number, InFlight{arrival, std::move(input.file), archive_})
        .first->second;
  }

  InFlight& in_flight(size_t number) {
    const std::scoped_lock lock(mutex_);
    return in_flight_.at(number);
  }

  const JobContext& context_;
  StreamedMerge& result_;
  const Selector selector_{context_.job};
  AnyAccumulator accumulator_{[&] {
    AccumulatorSetup setup = context_.setup_with(result_.names_);
    setup.watches_order = true;
    return setup;
  }()};
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> is_out_of_order_ = false;

  // Only `next` and `fetch` use these. The position is among the plan's inputs.
  size_t position_ = 0;
  std::shared_ptr<io::ArchiveStream> archive_;
  std::string last_path_;
  uint64_t progress_ = 0;
  std::optional<PlannedInput> next_;
  Origins origins_{context_.plan};

  std::mutex mutex_;
  std::unordered_map<size_t, InFlight> in_flight_;
};

std::optional<StreamedMerge> StreamedMerge::run(const JobContext& context) {
  StreamedMerge result;
  const bool is_as_guessed = Streaming(context, result).run();
  // Whatever comes next counts from the start.
  Progress& progress = context.progress;
  progress.total_inputs = progress.inputs = progress.total_bytes = progress.bytes = 0;
  return is_as_guessed ? std::optional(std::move(result)) : std::nullopt;
}

bool StreamedMerge::match(const Plan& plan) {
  std::vector<std::unordered_map<std::string_view, Arrival*>> by_root(plan.job().inputs.size());
  size_t added = 0;
  for (const std::unique_ptr<Arrival>& arrival : arrivals_) {
    by_root[arrival->root][arrival->path] = arrival.get();
    if (arrival->header) ++added;
  }
  for (const size_t index : plan.outputs.front().inputs) {
    const PlannedInput& input = plan.inputs[index];
    const io::FoundFile& file = input.file;
    Arrival* const arrival =
        matches_.emplace_back(file.error.empty() ? by_root[input.root][file.path] : nullptr);
    if (!file.error.empty()) continue;
    if (arrival == nullptr || (file.member && arrival->entry != file.member->entry)) return false;
    if (!arrival->header) continue;
    --added;
    if (order_may_matter_ && arrival->origin.position != matches_.size() - 1) return false;
  }
  return added == 0;
}

/// Admits the headers in the plan's order, so that every warning, refusal and figure is what a
/// folder would give. The first valid input brings all of the sum but its functions.
class StreamedMerge::Replay : public Merge {
 public:
  Replay(const JobContext& context, OutputTask& task, StreamedMerge& streamed)
      : Merge(context, task, streamed.names_), streamed_(streamed) {
    while (first_valid_ < task.inputs.size() && header_of(first_valid_) == nullptr) ++first_valid_;
  }

  void load_stored(size_t input) override {
    const Kinds::AnyHeader* const header = header_of(input);
    if (header == nullptr) return;
    std::optional<Sum> sum;
    if (input == first_valid_) sum = Sum{.profile = std::move(streamed_.sum_)};
    load_sum(input, *header, std::move(sum), [](uint64_t) { return false; });
  }

  bool admit(size_t input, const std::string& path) override {
    return Merge::admit(input, path) && input == first_valid_;
  }

 private:
  const Kinds::AnyHeader* header_of(size_t input) const {
    const Arrival* const arrival = streamed_.matches_[input];
    return arrival != nullptr && arrival->header ? &*arrival->header : nullptr;
  }

  StreamedMerge& streamed_;
  size_t first_valid_ = 0;
};

std::optional<Sum> StreamedMerge::finish(const JobContext& context, OutputTask& task) && {
  for (size_t input = 0; input < matches_.size(); ++input) {
    if (matches_[input] == nullptr) continue;
    task.notes[input] = std::move(matches_[input]->notes);
    task.is_read_already[input] = 1;
  }
  return with_kind(kind_of(sum_), [&](auto index) {
    auto functions = std::exchange(std::get<index>(sum_).functions, {});
    std::optional<Sum> sum =
        merge(context, task, [&] { return std::make_unique<Replay>(context, task, *this); });
    if (!sum) return sum;

    std::map<std::string_view, uint32_t> final_numbers;
    for (const SourceRecord& source : task.ledger.sources)
      final_numbers.emplace(source.name, final_numbers.size());
    std::vector<uint32_t> new_sources;
    new_sources.reserve(sources_.size());
    for (const std::string& source : sources_) new_sources.push_back(final_numbers[source]);
    if (sources_.size() > 1 || task.ledger.sources.size() > 1)
      for_each_item(functions, [&](auto& function) { function.account.renumber(0, new_sources); });
    std::get<index>(sum->profile).functions = std::move(functions);
    return sum;
  });
}

}  // namespace profmill
