#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "io/parallel_write.h"
#include "sample/formats/gcov.h"
#include "sample/formats/gcov_layout.h"
#include "sample/summary.h"
#include "util/parallel.h"

namespace profmill::sample {
namespace {

class GcovWriter {
 public:
  GcovWriter(const Profile& profile, GcovVersion version) : profile_(profile), version_(version) {
    // GCC requires name 0 to be the empty string.
    names_ = used_names(profile);
    names_.insert(names_.begin(), NameId::empty);
    name_index_ = positions_of(names_, *profile.names);
  }

  void write(io::Sink& sink) const {
    Buffer header;
    header.append(gcov::magic);
    header.append_u32(static_cast<uint32_t>(version_));
    header.append_u32(0);
    sink.write(header.view());
    write_names(sink);
    write_functions(sink);
    Buffer tail;
    write_modules(tail);
    write_working_set(tail);
    sink.write(tail.view());
  }

 private:
  /// Readers ignore the length, and AutoFDO lets it wrap.
  static void start_section(uint32_t tag, uint64_t words, Buffer& out) {
    out.append_u32(tag);
    out.append_u32(static_cast<uint32_t>(words));
  }

  static void write_size(size_t size, Buffer& out) { out.append_u32(static_cast<uint32_t>(size)); }

  void write_string(std::string_view text, Buffer& out) const {
    const bool padded = gcov::pads_strings(version_);
    write_size(padded ? text.size() / 4 + 1 : text.size() + 1, out);
    out.append(text);
    out.append('\0', padded ? 4 - text.size() % 4 : 1);
  }

  void write_names(io::Sink& sink) const {
    const NameTable& names = *profile_.names;
    uint64_t words = 1;
    const auto batches = split_by_cost(std::span(names_), 1 << 20, [&](NameId name) {
      words += 2 + names.text(name).size() / 4;
      return names.text(name).size();
    });
    Buffer start;
    start_section(gcov::names_tag, words, start);
    write_size(names_.size(), start);
    sink.write(start.view());
    io::write_in_order(
        batches.size(),
        [&](size_t i, Buffer& out) {
          for (const NameId name : batches[i]) write_string(names.text(name), out);
        },
        sink);
  }

  void write_functions(io::Sink& sink) const {
    const std::vector<std::span<const Function>> batches = batches_of(profile_.functions);
    std::atomic<uint64_t> words = 1;
    for_each_index(batches.size(), 1, [&](size_t i) { words += words_in(batches[i]); });
    Buffer start;
    start_section(gcov::functions_tag, words, start);
    write_size(profile_.functions.size(), start);
    sink.write(start.view());
    io::write_in_order(
        batches.size(),
        [&](size_t i, Buffer& out) {
          std::vector<const Entry*> lines;
          for (const Function& function : batches[i]) {
            out.append_u64(function.head);
            write_body(function.root(), lines, out);
          }
        },
        sink);
  }

  /// A target takes five words, and so does a top-level function; a line or inlinee takes four.
  static uint64_t words_in(std::span<const Function> functions) {
    uint64_t words = functions.size();
    for (const Function& function : functions) {
      for (const Entry& entry : function.tree) words += entry.kind == Kind::target ? 5 : 4;
    }
    return words;
  }

  static void write_location(Location location, Buffer& out) {
    out.append_u32(location.line() << 16 | location.discriminator());
  }

  void write_body(const Entry& function, std::vector<const Entry*>& lines, Buffer& out) const {
    const Body body(function);
    lines.clear();
    for (const Entry& line : body.lines) lines.push_back(&line);
    if (version_ == GcovVersion::v1 || version_ == GcovVersion::v2) {
      // GCC 12 and older ignore discriminators and take a line's last record, so the largest goes
      // last.
      std::ranges::sort(lines, {}, [](const Entry* line) {
        return std::tuple(line->location.line(), line->count, line->location);
      });
    }
    out.append_u32(name_index_[index_of(function.name)]);
    write_size(lines.size(), out);
    write_size(body.inlinees.count(), out);
    for (const Entry* line : lines) write_line(*line, out);
    for (const Entry& inlinee : body.inlinees) {
      write_location(inlinee.location, out);
      write_body(inlinee, lines, out);
    }
  }

  void write_line(const Entry& line, Buffer& out) const {
    write_location(line.location, out);
    write_size(line.descendants, out);
    out.append_u64(line.count);
    for (const Entry& target : children(line)) {
      out.append_u32(gcov::call_target_kind);
      out.append_u64(name_index_[index_of(target.name)]);
      out.append_u64(target.count);
    }
  }

  void write_modules(Buffer& out) const {
    start_section(gcov::modules_tag, gcov::pads_strings(version_) ? 1 : 0, out);
    write_size(0, out);
  }

  /// Row i describes the first line, from the hottest down, that takes the sum of counts past
  /// (i + 1) / 129 of the total. GCC 7 and 8 take their hot threshold from it.
  void write_working_set(Buffer& out) const {
    constexpr uint64_t lines_per_block = 10;
    const CountRanking ranking = rank_line_counts(profile_);
    const Uint128 step = ranking.total() / (gcov::working_set_size + 1);
    std::array<Uint128, gcov::working_set_size> goals{};
    for (size_t i = 0; i < goals.size(); ++i) goals[i] = step * (i + 1) + 1;

    start_section(gcov::working_set_tag, 3 * gcov::working_set_size, out);
    for (size_t i = 0; const CountRanking::Group& group : ranking.groups_reaching(goals)) {
      const Uint128 within_group =
          group.count == 0 ? 0 : (goals[i] - 1 - group.larger_sum) / group.count;
      write_size((group.larger_counts + saturate(within_group)) / lines_per_block, out);
      out.append_u64(group.count);
      ++i;
    }
  }

  const Profile& profile_;
  GcovVersion version_;
  std::vector<NameId> names_;
  std::vector<uint32_t> name_index_;
};

}  // namespace

void write_gcov(const Profile& profile, GcovVersion version, io::Sink& sink) {
  GcovWriter(profile, version).write(sink);
}

}  // namespace profmill::sample
