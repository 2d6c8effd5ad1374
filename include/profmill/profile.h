// A profile in memory, for programs that want to look at one. To merge or trim, run a `Job`.
//
//   const auto profile = profmill::Profile::load("app.afdo.zst");
//   for (const profmill::FunctionView& function : profile.functions())
//     for (const profmill::LineView& line : function.lines) use(function.name, line.samples);
//
// Each function here throws Error for a bad file, and UsageError for an option that cannot apply.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profmill/comparison.h"
#include "profmill/error.h"
#include "profmill/job.h"
#include "profmill/warning.h"

namespace profmill {

/// A line offset from the start of the function, or the id of a pseudo-probe.
struct LinePosition {
  uint32_t offset = 0;
  uint32_t discriminator = 0;
};

struct CallView {
  std::string_view target;
  uint64_t count = 0;
};

struct LineView {
  LinePosition position;
  uint64_t samples = 0;
  /// Hottest first.
  std::vector<CallView> calls;
};

/// The counters of one version of an instrumented function.
struct CountersView {
  uint64_t hash = 0;
  std::span<const uint64_t> counters;
};

/// It points into its profile, which must outlive it.
struct FunctionView {
  /// As stored. A name that is only an MD5 hash is given in decimal.
  std::string_view name;
  /// The stored total, or the sum of the counters.
  uint64_t samples = 0;

  /// Of a sample profile. `context` is such as `main:3 @ f`, or else the name. An inlinee has its
  /// position in the caller, and no `head`, which is how often the function was entered.
  std::string context;
  uint64_t head = 0;
  LinePosition inlined_at;
  std::vector<LineView> lines;
  std::vector<FunctionView> inlinees;

  /// Of an instrumentation profile.
  std::vector<CountersView> records;
};

/// The options of `profmill show`, and those of `profmill diff` that shape its listing.
struct ShowOptions {
  /// How many hot functions to list. Without it, a few, unless functions are dumped.
  std::optional<size_t> top;
  /// Functions to dump, each by its exact name or else as a pattern.
  std::vector<std::string> functions;
  /// Dumps everything that the file holds.
  bool everything = false;
  bool cutoffs = false;
  bool symbols = false;
  bool demangle = false;
  bool json = false;

  size_t listed() const { return top.value_or(dumps_functions() ? 0 : 10); }
  bool dumps_functions() const { return everything || !functions.empty(); }
};

/// Copies are cheap, and share the counts. Any number of threads may read a profile, but `write`,
/// `bytes` and `compare` must have it and its copies to themselves.
class Profile {
 public:
  /// Reads a file of any kind, format and codec; `-` is standard input.
  static Profile load(const std::string& path, const Reading& reading = {});

  /// Reads the files side by side. Profiles that were read together are quicker to compare.
  static std::vector<Profile> load_all(std::span<const std::string> paths,
                                       const Reading& reading = {});

  /// Reads the bytes of such a file.
  static Profile parse(std::string_view bytes, const Reading& reading = {});

  ProfileKind kind() const;

  /// What reading has found.
  const Warnings& warnings() const;

  size_t size() const;

  /// By rank: 0 is the hottest. Throws std::out_of_range past the last.
  FunctionView function(size_t rank) const;

  /// Hottest first. Each view is made when the range reaches it.
  auto functions() const {
    return std::views::iota(size_t{0}, size()) |
           std::views::transform([profile = *this](size_t rank) { return profile.function(rank); });
  }

  /// Writes the file as `profmill merge -o` does, whole or not at all. Returns what the format
  /// loses.
  Warnings write(const std::string& path, const Encoding& encoding = {}) const;

  /// The bytes of that file, without compression.
  std::string bytes(const Encoding& encoding, Warnings& losses) const;

  friend Difference compare(Profile old_profile, const Profile& new_profile,
                            const DiffOptions& options);
  friend Warnings show(Profile profile, const ShowOptions& options,
                       const std::function<void(std::string_view)>& print);

 private:
  struct Contents;

  explicit Profile(Contents contents);

  /// Moves the contents out, unless a copy still needs them.
  Contents take() &&;

  std::shared_ptr<Contents> contents_;
};

/// What `profmill diff` finds. The profiles must be of one kind.
Difference compare(Profile old_profile, const Profile& new_profile,
                   const DiffOptions& options = {});

/// What `profmill diff` prints.
std::string render(const Difference& difference, const ShowOptions& options = {});

/// Gives `print` what `profmill show` prints, piece by piece, and returns the warnings.
Warnings show(Profile profile, const ShowOptions& options,
              const std::function<void(std::string_view)>& print);

}  // namespace profmill
