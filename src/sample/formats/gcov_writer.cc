#include <algorithm>
#include <atomic>
#include <vector>

#include "io/sink.h"
#include "sample/formats/formats.h"
#include "sample/formats/gcov_layout.h"
#include "sample/model/summary.h"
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
    if (version_ == GcovVersion::v3) write_summary(header);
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

  void write_summary(Buffer& out) const {
    const Summary summary = summarize(profile_);
    out.append_u32(gcov::summary_tag);
    for (const uint64_t field : summary.fields()) out.append_u64(field);
    for (const CutoffRow& row : summary.rows) {
      out.append_u32(row.cutoff);
      out.append_u64(row.minimum);
      out.append_u64(row.counts);
    }
  }

  /// Writes version 3's table of source files, and returns each file's index by name id.
  std::vector<uint32_t> write_files(Buffer& out) const {
    std::vector<NameId> files;
    for (const NameId name : names_) {
      if (const NameId file = profile_.gcov.file_of(name); file != NameId::empty)
        files.push_back(file);
    }
    profile_.names->sort(files);
    files.erase(std::ranges::unique(files).begin(), files.end());
    write_size(files.size(), out);
    for (const NameId file : files) write_string(profile_.names->text(file), out);
    std::vector<uint32_t> index = positions_of(files, *profile_.names);
    index[index_of(NameId::empty)] = gcov::no_file;
    return index;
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
    const bool has_files = version_ == GcovVersion::v3;
    const std::vector<uint32_t> file_index =
        has_files ? write_files(start) : std::vector<uint32_t>();
    write_size(names_.size(), start);
    sink.write(start.view());
    io::write_in_order(
        batches.size(),
        [&](size_t i, Buffer& out) {
          for (const NameId name : batches[i]) {
            write_string(names.text(name), out);
            if (has_files) out.append_u32(file_index[index_of(profile_.gcov.file_of(name))]);
          }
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
          for (const Function& function : fetched_ahead(batches[i])) {
            out.append_u64(function.head);
            if (version_ == GcovVersion::v3) out.append_u64(function.timestamp);
            write_body(function.root(), lines, out);
          }
        },
        sink);
  }

  /// A target takes five words, and so does a top-level function; a line or inlinee takes four.
  static uint64_t words_in(std::span<const Function> functions) {
    uint64_t words = functions.size();
    for (const Function& function : functions) {
      for (const Entry& entry : function.tree) words += entry.kind() == EntryKind::target ? 5U : 4U;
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
    write_size(body.inlinee_count, out);
    for (const Entry* line : lines) write_line(*line, out);
    for (const Entry& inlinee : body.inlinees) {
      write_location(inlinee.location, out);
      write_body(inlinee, lines, out);
    }
  }

  void write_line(const Entry& line, Buffer& out) const {
    write_location(line.location, out);
    write_size(line.descendants(), out);
    out.append_u64(line.count);
    for (const Entry& target : children(line)) {
      out.append_u32(gcov::call_target_kind);
      out.append_u64(name_index_[index_of(target.name)]);
      out.append_u64(target.count);
    }
  }

  void write_modules(Buffer& out) const {
    const std::vector<const Module*> modules = profile_.gcov.linked_modules();
    Buffer body;
    for (const Module* module : modules) {
      write_string(module->path, body);
      for (const uint32_t field :
           {module->exported ? 1U : 0U, module->language, module->memory_kib})
        body.append_u32(field);
      for (const std::vector<std::string>& list : module->lists) write_size(list.size(), body);
      for (const std::vector<std::string>& list : module->lists) {
        for (const std::string& text : list) write_string(text, body);
      }
    }
    // As AutoFDO counts: two words too few per module, and none for the count from version 2 on.
    start_section(gcov::modules_tag,
                  body.size() / 4 - 2 * modules.size() + (gcov::pads_strings(version_) ? 1 : 0),
                  out);
    write_size(modules.size(), out);
    out.append(body.view());
  }

  void write_working_set(Buffer& out) const {
    start_section(gcov::working_set_tag, 3 * WorkingSet::size, out);
    for (const WorkingSet::Row& row : working_set_of(profile_).rows) {
      out.append_u32(row.blocks);
      out.append_u64(row.minimum);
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

std::string imports_text(const Profile& profile) {
  std::string text;
  for (const Module* module : profile.gcov.linked_modules()) {
    if (!module->imports().empty()) text += module->path + ":";
    for (const std::string& imported : module->imports()) text.append(" ").append(imported);
    text += '\n';
  }
  return text;
}

}  // namespace profmill::sample
