#include <algorithm>
#include <bit>
#include <filesystem>

#include "gcda/format.h"
#include "util/byte_cursor.h"
#include "util/strings.h"

namespace profmill::gcda {
namespace {

constexpr int oldest_release = 9;
constexpr int newest_release = 16;
constexpr size_t counter_size = sizeof(uint64_t);

/// Reads words and counters in one byte order.
template <bool IsBigEndian>
struct Words : ByteCursor {
  explicit Words(const ByteCursor& bytes) : ByteCursor(bytes) {}

  uint32_t word(const char* field) {
    return IsBigEndian ? __builtin_bswap32(u32(field)) : u32(field);
  }

  uint64_t counter() {
    const uint64_t stored = u64("a counter");
    return IsBigEndian ? std::rotl(__builtin_bswap64(stored), 32) : stored;
  }
};

bool is_negative(uint64_t counter) {
  return counter > largest_count;
}

template <bool IsBigEndian>
class FileReader {
 public:
  using Cursor = Words<IsBigEndian>;

  explicit FileReader(Cursor& in) : in_(in) {}

  /// Stops after the zero word that ends the file.
  ParsedFile read() && {
    read_header();
    while (const uint32_t tag = in_.word("a tag or the end mark")) {
      const auto length = static_cast<int32_t>(in_.word("a record's length"));
      if (tag == function_tag) {
        read_function(payload(length));
      } else if (tag == summary_tag) {
        read_summary(payload(length));
      } else {
        read_counters(kind_of(tag), length);
      }
    }
    end_function();
    // Without functions, only the second zero word tells Clang's file from GCC's.
    if (outline_.functions.empty() && in_.rest() == std::string_view("\0\0\0\0", 4))
      outline_.is_from_clang = true;
    // Clang's shape would have all those zeros written out.
    if (has_shortened_zeros_) outline_.is_from_clang = false;
    return std::move(file_);
  }

 private:
  void read_header() {
    if (in_.word("the magic number") != file_magic) in_.reject("this is no .gcda file");
    const Version version{in_.word("the version")};
    if (!version.is_lettered() || version.major() < oldest_release ||
        version.major() > newest_release) {
      fail("version {} of .gcda is not supported; those of GCC {} to {}, and of current Clang, are",
           version.text(), oldest_release, newest_release);
    }
    outline_ = {.version = version, .is_big_endian = IsBigEndian, .stamp = in_.word("the stamp")};
    if (version.has_checksum()) outline_.checksum = in_.word("the checksum");
    length_unit_ = version.length_unit();
    last_kind_ = version.last_kind();
  }

  [[gnu::always_inline]] Cursor payload(int32_t length) {
    return Cursor(in_.slice(uint64_t{static_cast<uint32_t>(length)} * length_unit_, "a record"));
  }

  void read_summary(Cursor in) {
    if (std::exchange(file_.has_summary, true)) in.reject("the file has a second summary");
    file_.object.summary = {in.word("the summary"), in.word("the summary")};
    outline_.is_from_clang = !outline_.functions.empty();
  }

  void end_function() const {
    if (takes_counters_ && outline_.functions.back().kinds == 0)
      in_.reject("function {} has no counters", outline_.functions.size());
  }

  [[gnu::always_inline]] void read_function(Cursor in) {
    end_function();
    FunctionHead& head = outline_.functions.emplace_back();
    takes_counters_ = !in.at_end();
    if (!takes_counters_) return;
    head = {in.word("a function"), in.word("a function"), in.word("a function")};
    if (!in.at_end()) in.reject("a function's record is too long");
  }

  CounterKind kind_of(uint32_t tag) const {
    const uint32_t number = (tag - first_counter_tag) / counter_tag_step;
    if (tag != first_counter_tag + number * counter_tag_step ||
        number > static_cast<uint32_t>(last_kind_)) [[unlikely]]
      in_.reject("GCC {} has no record with the tag {:#010x} that is supported",
                 outline_.version.text(), tag);
    return static_cast<CounterKind>(number);
  }

  [[gnu::always_inline]] void read_counters(CounterKind kind, int32_t length) {
    const uint32_t bit = 1U << static_cast<unsigned>(kind);
    if (!takes_counters_ || outline_.functions.back().kinds >= bit) [[unlikely]]
      in_.reject("counters of the kind {} are out of place", name_of(kind));
    outline_.functions.back().kinds |= bit;
    const uint64_t bytes = static_cast<uint64_t>(std::abs(int64_t{length})) * length_unit_;
    if (bytes % counter_size != 0) [[unlikely]]
      in_.reject("a record ends inside a counter");
    auto size = static_cast<uint32_t>(bytes / counter_size);
    if (length < 0) {
      if (!outline_.version.shortens_zeros() || has_sites(kind)) [[unlikely]]
        in_.reject("a record has a negative length");
      has_shortened_zeros_ = true;
    } else if (length > 0) {
      size = read_record(kind, payload(length));
    }
    outline_.sizes.push_back(size);
  }

  /// Returns the number of counters or sites.
  uint32_t read_record(CounterKind kind, Cursor in) {
    Record record{static_cast<uint32_t>(outline_.functions.size() - 1), kind};
    uint32_t size = 0;
    if (has_sites(kind)) {
      for (; !in.at_end(); ++size) {
        if (Site site = read_site(in, size); site.total > 0 || has_count(site))
          record.sites.push_back(std::move(site));
      }
    } else {
      size = static_cast<uint32_t>(in.remaining() / counter_size);
      if (in.rest().find_first_not_of('\0') != std::string_view::npos) record.counters.resize(size);
      for (uint64_t& counter : record.counters) {
        counter = in.counter();
        if (kind == CounterKind::arcs && is_negative(counter)) [[unlikely]]
          in.reject("an arc's counter is negative, as after an overflow in gcov-tool");
      }
    }
    if (!record.sites.empty() || !record.counters.empty())
      file_.object.records.push_back(std::move(record));
    return size;
  }

  static bool has_count(const Site& site) {
    return std::ranges::any_of(site.counts, [](const auto& value) { return value.second > 0; });
  }

  Site read_site(Cursor& in, uint32_t index) const {
    Site site{index};
    const size_t room = outline_.version.values_per_site();
    if (room == 1) {
      const uint64_t value = in.counter();
      site.counts[value] = std::min(in.counter(), largest_count);
      site.total = std::min(in.counter(), largest_count);
      return site;
    }
    const uint64_t total = in.counter();
    site.is_cut = is_negative(total);
    site.total = std::min(site.is_cut ? -total : total, largest_count);
    for (uint64_t left = outline_.version.has_site_sizes() ? in.counter() : room; left > 0;
         --left) {
      const uint64_t value = in.counter();
      const uint64_t count = in.counter();
      if (count == 0 || is_negative(count)) continue;  // an empty slot
      uint64_t& sum = site.counts[value];
      sum = std::min(sum + count, largest_count);
    }
    return site;
  }

  Cursor& in_;
  ParsedFile file_;
  Outline& outline_ = file_.object.outline;
  uint32_t length_unit_ = 1;
  CounterKind last_kind_{};
  bool takes_counters_ = false;
  bool has_shortened_zeros_ = false;
};

std::string path_in_output(std::string_view stored) {
  const std::filesystem::path path = stored;
  if (std::ranges::count(path, "..") > 0 || !stored.ends_with(suffix))
    fail("the path {} is not that of a .gcda file within the output folder", quote(stored));
  return path.relative_path().lexically_normal();
}

template <bool IsBigEndian>
std::vector<ParsedFile> read_files(std::string_view bytes) {
  std::vector<ParsedFile> files;
  for (Words<IsBigEndian> in{ByteCursor(bytes)}; !in.at_end();) {
    if (in.word("a path's magic number") != stream_magic) in.reject("expected the path of a file");
    in.word("a path's version");
    std::string path =
        path_in_output(in.slice(in.word("a path's size"), "a path").c_string("a path"));
    files.emplace_back(FileReader<IsBigEndian>(in).read()).path = std::move(path);
  }
  return files;
}

template <bool IsBigEndian>
ParsedFile read_one(std::string_view bytes) {
  Words<IsBigEndian> in{ByteCursor(bytes)};
  return FileReader<IsBigEndian>(in).read();
}

/// Both magic numbers start with this byte.
bool is_big_endian(std::string_view bytes) {
  return bytes.starts_with('g');
}

/// A text profile may start with the letters of a magic number, but has no zero bytes.
bool is_binary(std::string_view start) {
  return start.substr(0, 24).find('\0') != std::string_view::npos;
}

std::optional<Version> version_of_file(std::string_view start) {
  if (start.size() < 8 || !(start.starts_with("adcg") || start.starts_with("gcda")))
    return std::nullopt;
  const uint32_t word = ByteCursor(start.substr(4)).u32("the version");
  return Version{is_big_endian(start) ? __builtin_bswap32(word) : word};
}

}  // namespace

bool is_autofdo(std::string_view start) {
  const std::optional<Version> version = version_of_file(start);
  return version &&
         (version->word <= 0xff || version->word == static_cast<uint32_t>(GcovVersion::legacy));
}

bool is_file(std::string_view start) {
  return version_of_file(start) && is_binary(start) && !is_autofdo(start);
}

bool is_stream(std::string_view start) {
  return (start.starts_with("nfcg") || start.starts_with("gcfn")) && is_binary(start);
}

ParsedFile read_file(std::string_view bytes) {
  if (bytes.empty())
    fail("the file is empty, as a program leaves it that is killed while it exits");
  return is_big_endian(bytes) ? read_one<true>(bytes) : read_one<false>(bytes);
}

std::vector<ParsedFile> read_stream(std::string_view bytes) {
  return is_big_endian(bytes) ? read_files<true>(bytes) : read_files<false>(bytes);
}

}  // namespace profmill::gcda
