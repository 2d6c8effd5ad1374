#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "io/sink.h"
#include "profile/text_opening.h"
#include "sample/formats/formats.h"
#include "sample/formats/text_syntax.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

/// Checked before anything is written, since a pipe cannot take its bytes back.
void require_fit_names(const Profile& profile) {
  const NameTable& names = *profile.names;
  // A name is looked at when it is first met. Two threads may both do that, to the same effect.
  std::vector<std::atomic<NamePlaces>> known(names.size());
  const auto require = [&, fits = known.data()](NameId name, NamePlaces needed) {
    std::atomic<NamePlaces>& places = fits[index_of(name)];
    if ((places.load(std::memory_order_relaxed) & needed) == needed) [[likely]]
      return;
    const NamePlaces found = places_fit_for(names.text(name));
    if ((found & needed) != needed)
      fail("the name {} would not read back from text; use --extbinary", quote(names.text(name)));
    places.store(found, std::memory_order_relaxed);
  };
  // By kind of entry.
  static constexpr std::array<NamePlaces, 6> needs = {
      0, place::target, place::inlinee, place::target, 0, 0};
  for_each_item(profile.functions, [&](const Function& function) {
    require(function.name(), profile.properties.contexts ? place::frame : place::header);
    for (const Frame& caller : function.callers) require(caller.name, place::frame);
    for (const Entry& entry : std::span(function.tree).subspan(1))
      require(entry.name, needs[static_cast<size_t>(entry.kind())]);
  });
}

class TextWriter {
 public:
  TextWriter(const Profile& profile, TextStyle style, Buffer& out)
      : names_(*profile.names), properties_(profile.properties), style_(style), out_(out) {}

  void write(const Function& function) {
    bool has_vtables = false;
    for (const Entry& entry : function.tree) {
      has_vtables |= entry.kind() == EntryKind::vtable;
      prefetch(names_.text(entry.name).data(), 128);
    }
    has_vtables_ = has_vtables;

    if (properties_.contexts) {
      out_.append(fmt::format("[{}]:", key_text(function, names_)));
      out_.append_decimal(function.samples());
    } else {
      write_named_count(function.root());
    }
    out_.append(':');
    out_.append_decimal(function.head);
    out_.append('\n');
    write_body(function.root(), 1);
    if (style_.flat_marks && Body(function.root()).inlinees.empty()) out_.append(" !Flat\n");
  }

 private:
  /// The vtable counts at a location follow its line or, without one, its last inlinee.
  void write_body(const Entry& function, size_t depth) {
    std::vector<const Entry*> vtables;
    if (has_vtables_) {
      for (const Entry& vtable : Body(function).vtables) vtables.push_back(&vtable);
    }
    std::vector<bool> written(vtables.size());
    const auto write_vtables_at = [&](Location location) {
      const auto site = std::ranges::equal_range(vtables, location, {}, &Entry::location);
      if (site.empty()) return;
      auto is_written = written[static_cast<size_t>(site.begin() - vtables.begin())];
      if (!is_written) write_vtables(site, depth);
      is_written = true;
    };

    const Entry* const end = &function + function.size();
    for (const Entry* next = &function + 1; next != end;) {
      const Entry& child = *std::exchange(next, next + next->size());
      if (child.kind() == EntryKind::line) {
        write_line(child, depth);
      } else if (child.kind() == EntryKind::function) {
        start_line(child.location, depth);
        write_named_count(child);
        out_.append('\n');
        write_body(child, depth + 1);
      } else {
        break;
      }
      if (!vtables.empty() && (next == end || !same_site(*next, child)))
        write_vtables_at(child.location);
    }
    for (const Entry* vtable : vtables) write_vtables_at(vtable->location);

    if (properties_.probes)
      write_metadata("!CFGChecksum: ", metadata(function, EntryKind::checksum), depth);
    if (const uint64_t attributes = metadata(function, EntryKind::attributes)) {
      write_metadata("!Attributes: ", attributes, depth);
    }
  }

  void write_line(const Entry& line, size_t depth) {
    start_line(line.location, depth);
    out_.append_decimal(line.count);
    if (line.descendants() == 0) return out_.append('\n');
    for (const Entry* target : targets_hottest_first(line, targets_)) {
      out_.append(' ');
      write_named_count(*target);
    }
    out_.append('\n');
  }

  void write_vtables(std::span<const Entry* const> site, size_t depth) {
    start_line(site.front()->location, depth);
    out_.append("vtables");
    for (const Entry* vtable : site) {
      out_.append(' ');
      write_named_count(*vtable);
    }
    out_.append(style_.trim_lines ? "\n" : " \n");
  }

  void write_metadata(std::string_view label, uint64_t value, size_t depth) {
    out_.append(' ', depth);
    out_.append(label);
    out_.append_decimal(value);
    out_.append('\n');
  }

  void start_line(Location location, size_t depth) {
    out_.append(' ', depth);
    out_.append_decimal(location.line());
    // Readers take a line offset above 16 bits only with a discriminator.
    if (location.discriminator() != 0 || location.line() > max_line_offset) {
      out_.append('.');
      out_.append_decimal(location.discriminator());
    }
    out_.append(": ");
  }

  void write_named_count(const Entry& entry) {
    out_.append(names_.text(entry.name));
    out_.append(':');
    out_.append_decimal(entry.count);
  }

  const NameTable& names_;
  const Properties& properties_;
  TextStyle style_;
  Buffer& out_;
  std::vector<const Entry*> targets_;
  /// Whether there are any in the function that is being written.
  bool has_vtables_ = false;
};

}  // namespace

void write_text(const Profile& profile, TextStyle style, io::Sink& sink) {
  if (!style.any_name) require_fit_names(profile);
  if (!profile.functions.empty() && !profile.properties.contexts)
    sink.write(io::opening_before(profile.names->text(profile.functions.front().name())));
  const std::vector<std::span<const Function>> batches = batches_of(profile.functions);
  io::write_in_order(
      batches.size(),
      [&](size_t i, Buffer& out) {
        TextWriter writer(profile, style, out);
        for (const Function& function : fetched_ahead(batches[i])) writer.write(function);
      },
      sink);
}

}  // namespace profmill::sample
