#include <exception>
#include <utility>

#include "sample/formats/formats.h"
#include "sample/formats/gcov_layout.h"
#include "sample/model/tree_builder.h"
#include "util/byte_cursor.h"
#include "util/counts.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

/// The header does not tell these, because some releases of AutoFDO wrote them wrongly.
struct Dialect {
  bool padded_strings = false;
  bool timestamps = false;
};

class GcovReader {
 public:
  GcovReader(ByteCursor in, GcovVersion version, Dialect dialect,
             const std::shared_ptr<NameTable>& names)
      : in_(in), version_(version), dialect_(dialect), profile_{.names = names}, builder_(*names) {}

  Profile read(Warnings& warnings) && {
    profile_.gcov.version = version_;
    if (version_ == GcovVersion::v3) skip_summary();
    read_names();
    read_functions();
    if (!in_.at_end()) read_modules();
    if (!in_.at_end()) {
      read_working_set();
    } else {
      warnings.push_back({Warning::Kind::no_working_set});
    }
    if (!in_.at_end()) in_.reject("{} bytes follow the last section", in_.remaining());
    return std::move(profile_);
  }

 private:
  /// Lengths are unreliable, and no reader uses them.
  void start_section(uint32_t tag, const char* name) {
    const ByteCursor start = in_;
    if (in_.u32(name) != tag) start.reject("expected {}, whose tag is {:#x}", name, tag);
    in_.u32(name);
  }

  size_t read_count(size_t item_size, const char* field) {
    return in_.plausible(in_.u32(field), item_size, field);
  }

  std::string_view read_string() {
    const ByteCursor start = in_;
    const uint64_t size = uint64_t{in_.u32("a string")} * (dialect_.padded_strings ? 4 : 1);
    const std::string_view stored = in_.bytes(size, "a string");
    if (size > 0 && stored.back() != '\0') start.reject("a string does not end in a NUL byte");
    const std::string_view text = stored.substr(0, stored.find('\0'));
    if (text.size() > NameTable::longest_name) start.reject("a name is over the limit of 1 MiB");
    return text;
  }

  void skip_summary() {
    if (ByteCursor(in_).u32("the summary") != gcov::summary_tag) return;
    in_.bytes(sizeof(uint32_t) + 5 * sizeof(uint64_t), "the summary");
    constexpr size_t row_size = 20;
    in_.bytes(
        row_size * in_.plausible(in_.u64("the summary"), row_size, "the number of summary rows"),
        "the summary");
  }

  void read_names() {
    start_section(gcov::names_tag, "the name section");
    std::vector<NameId> files(version_ == GcovVersion::v3 ? read_count(4, "the number of files")
                                                          : 0);
    for (NameId& file : files) file = profile_.names->intern(read_string());
    names_.resize(read_count(4, "the number of names"));
    std::vector<std::string_view> texts(names_.size());
    std::vector<NameId> their_files(files.empty() ? 0 : names_.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      texts[i] = read_string();
      const uint32_t file = version_ == GcovVersion::v3 ? in_.u32("a file index") : gcov::no_file;
      if (file == gcov::no_file) continue;
      if (file >= files.size())
        in_.reject("file index {} is outside the table of {} files", file, files.size());
      their_files[i] = files[file];
    }
    profile_.names->intern_all(texts, names_);
    for (size_t i = 0; i < their_files.size(); ++i) {
      if (their_files[i] != NameId::empty) profile_.gcov.set_file(names_[i], their_files[i]);
    }
  }

  NameId name_at(uint64_t index) const {
    if (index >= names_.size()) [[unlikely]] {
      in_.reject("name index {} is outside the table of {} names", index, names_.size());
    }
    return names_[index];
  }

  Location read_location() {
    const uint32_t packed = in_.u32("a location");
    return {packed >> 16, packed & 0xffff};
  }

  void read_functions() {
    start_section(gcov::functions_tag, "the function section");
    for (size_t left = read_count(20, "the number of functions"); left > 0; --left) {
      Function& function = profile_.functions.emplace_back();
      function.head = in_.u64("a head count");
      if (dialect_.timestamps) function.timestamp = in_.u64("a timestamp");
      total_ = saturating_add(total_, open_body({}, function.account.incidents));
      function.tree = builder_.finish(function.account);
    }
  }

  /// Returns the total, which is not stored: the sum of all lines in the body and its inlinees.
  uint64_t open_body(Location location, Incidents& incidents) {
    if (builder_.depth() > max_inline_depth) [[unlikely]]
      in_.reject("{}", depth_limit_message);
    builder_.open({EntryKind::function, location, name_at(in_.u32("a name index")), 0});
    const uint32_t lines = in_.u32("a number of lines");
    const uint32_t inlinees = in_.u32("a number of inlinees");
    lines_ += lines;
    uint64_t total = 0;
    for (uint32_t i = 0; i < lines; ++i)
      total = saturating_add(total, read_line(), incidents.saturated);
    for (uint32_t i = 0; i < inlinees; ++i) {
      const uint64_t inlined = open_body(read_location(), incidents);
      total = saturating_add(total, inlined, incidents.saturated);
      builder_.close();
    }
    builder_.current().count = total;
    return total;
  }

  uint64_t read_line() {
    const Location location = read_location();
    const uint32_t targets = in_.u32("a number of call targets");
    const uint64_t count = in_.u64("a count");
    builder_.open({EntryKind::line, location, {}, count});
    for (uint32_t i = 0; i < targets; ++i) {
      if (const uint32_t kind = in_.u32("a call target"); kind != gcov::call_target_kind) {
        in_.reject("a call target has the kind {}, not {}", kind, gcov::call_target_kind);
      }
      const NameId name = name_at(in_.u64("a name index"));
      builder_.add({EntryKind::target, {}, name, in_.u64("a target's count")});
    }
    builder_.close();
    return count;
  }

  void read_modules() {
    start_section(gcov::modules_tag, "the module section");
    for (size_t left = read_count(44, "the number of modules"); left > 0; --left) {
      Module module{.path = std::string(read_string())};
      module.exported = in_.u32("a module") != 0;
      module.language = in_.u32("a module");
      module.memory_kib = in_.u32("a module");
      for (std::vector<std::string>& list : module.lists)
        list.resize(read_count(4, "the size of a module's list"));
      for (std::vector<std::string>& list : module.lists) {
        for (std::string& text : list) text = read_string();
      }
      profile_.gcov.add_module(module);
    }
  }

  void read_working_set() {
    start_section(gcov::working_set_tag, "the working set");
    WorkingSet& set =
        profile_.gcov.working_set.emplace(WorkingSet{.lines = lines_, .total = total_});
    for (WorkingSet::Row& row : set.rows) {
      row.blocks = in_.u32("the working set");
      row.minimum = in_.u64("the working set");
    }
  }

  ByteCursor in_;
  GcovVersion version_;
  Dialect dialect_;
  Profile profile_;
  TreeBuilder builder_;
  std::vector<NameId> names_;
  uint64_t lines_ = 0;
  uint64_t total_ = 0;
};

GcovVersion read_header(ByteCursor& in) {
  in.u32("the magic number");
  const ByteCursor at_version = in;
  const uint32_t number = in.u32("the version");
  in.u32("the header");
  for (const GcovVersion version :
       {GcovVersion::legacy, GcovVersion::v1, GcovVersion::v2, GcovVersion::v3}) {
    if (number == static_cast<uint32_t>(version)) return version;
  }
  at_version.reject("gcov version {} is not supported; 3 is the newest", number);
}

}  // namespace

void read_gcov(std::string_view bytes, Profile& profile, Warnings& warnings) {
  ByteCursor in(bytes);
  const GcovVersion version = read_header(in);
  const Dialect proper{.padded_strings = gcov::pads_strings(version),
                       .timestamps = version == GcovVersion::v3};
  try {
    profile = GcovReader(in, version, proper, profile.names).read(warnings);
  } catch (const Error&) {
    if (proper.padded_strings) throw;
    // AutoFDO 0.19 pads the strings of version 2, and early version 3 files have no timestamps.
    const std::exception_ptr first_error = std::current_exception();
    try {
      profile =
          GcovReader(in, version, {.padded_strings = version == GcovVersion::v2}, profile.names)
              .read(warnings);
    } catch (const Error&) {
      std::rethrow_exception(first_error);
    }
  }
}

}  // namespace profmill::sample
