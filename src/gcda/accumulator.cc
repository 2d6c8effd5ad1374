#include "gcda/accumulator.h"

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

#include "gcda/adding.h"
#include "io/place.h"
#include "util/fail.h"
#include "util/parallel.h"
#include "util/strings.h"

namespace profmill::gcda {
namespace {

/// The files are those of one run. A program that writes no summary has run once.
void make_up_summaries(std::span<ParsedFile> files) {
  if (std::ranges::all_of(files, &ParsedFile::has_summary)) return;
  uint64_t largest = 0;
  for (const ParsedFile& file : files) largest = std::max(largest, largest_arc_of(file.object));
  for (ParsedFile& file : files) {
    if (!file.has_summary) file.object.summary = {.runs = 1, .sum_max = largest};
  }
}

/// In a stream, a path that comes again starts the next run.
std::vector<std::span<ParsedFile>> runs_in(std::span<ParsedFile> files) {
  std::vector<std::span<ParsedFile>> runs;
  while (!files.empty()) {
    std::set<std::string_view> paths;
    const auto end = std::ranges::find_if(
        files, [&](const ParsedFile& file) { return !paths.insert(file.path).second; });
    files = files.subspan(runs.emplace_back(files.begin(), end).size());
  }
  return runs;
}

/// A folder of runs that is given as one run has each object file many times, under other paths.
void warn_of_copies(const Profile& profile, Warnings& warnings) {
  std::map<std::tuple<std::string_view, uint32_t, uint32_t>, std::string_view> paths;
  for (const ObjectFile& object : profile.functions) {
    const Outline& outline = object.outline;
    if (outline.functions.empty()) continue;
    const std::string_view path = profile.names->text(object.name);
    const auto [first, is_new] = paths.try_emplace(
        {io::split_path(path).second, outline.stamp, outline.functions.back().line_checksum}, path);
    if (first->second == path) continue;
    return warnings.push_back({.kind = Warning::Kind::runs_not_paired,
                               .example = std::string(first->second),
                               .other_example = std::string(path)});
  }
}

void warn_of_stamps(const Profile& profile, Warnings& warnings) {
  std::set<std::string_view> paths;
  for (const ObjectFile& object : profile.functions) {
    if (object.outline.had_other_stamps) paths.insert(profile.names->text(object.name));
  }
  if (paths.empty()) return;
  warnings.push_back(
      {Warning::Kind::other_stamps, {paths.size()}, {}, std::string(*paths.begin())});
}

}  // namespace

Accumulator::Loaded Accumulator::load(const io::FolderInput& run, const Origin& origin) const {
  std::vector<ParsedFile> files(run.paths.size());
  for_each_index(files.size(), 16, [&](size_t i) {
    try {
      files[i] = read_file(run.read(i, setup_.reading.max_input_size).view());
    } catch (const Error& error) {
      fail("{}: {}", run.paths[i], error.what());
    }
  });
  make_up_summaries(files);
  std::vector<ObjectFile> objects;
  objects.reserve(files.size());
  for (size_t i = 0; ParsedFile& file : files)
    objects.emplace_back(std::move(file.object)).name = setup_.names->intern(run.paths[i++]);
  return weigh(std::move(objects), origin);
}

Accumulator::Loaded Accumulator::load(io::InputStream& stream, const Origin& origin,
                                      Warnings& /*warnings*/) const {
  const Buffer bytes = stream.take_all();
  if (!is_stream(bytes.view())) {
    read_file(bytes.view());
    fail("it has GCC's counters, which go by their path; give it as a file named *.gcda");
  }
  std::vector<ParsedFile> files = read_stream(bytes.view());
  for (const std::span<ParsedFile> run : runs_in(files)) make_up_summaries(run);
  std::vector<ObjectFile> objects;
  std::map<std::string_view, size_t> places;
  for (ParsedFile& file : files) {
    if (setup_.is_chosen && !setup_.is_chosen(file.path)) continue;
    const auto [place, is_new] = places.try_emplace(file.path, objects.size());
    if (is_new) {
      objects.emplace_back(std::move(file.object)).name = setup_.names->intern(file.path);
      continue;
    }
    ObjectFile& first = objects[place->second];
    if (const auto difference = first_difference(first.outline, file.object.outline))
      fail("{} comes again from another build: {}", printable(file.path), *difference);
    complete(first.outline, file.object.outline);
    add(first, std::move(file.object));
  }
  return weigh(std::move(objects), origin);
}

Accumulator::Loaded Accumulator::weigh(std::vector<ObjectFile> objects,
                                       const Origin& origin) const {
  Loaded input = divide(std::move(objects));
  input.size.functions = input.objects.size();
  for (ObjectFile& object : input.objects) {
    input.size.samples = saturating_add(input.size.samples, measure_of(object).samples);
    scale_counts(object, origin.scale.value_or(Scale{origin.weight}));
    object.account.open(origin, measure_of(object));
    object.account.incidents.order_matters = depends_on_order(object);
  }
  return input;
}

Accumulator::Loaded Accumulator::divide(std::vector<ObjectFile> objects) const {
  Loaded input{std::move(objects), std::vector<std::vector<size_t>>(lanes_.size())};
  for (size_t i = 0; const ObjectFile& object : input.objects)
    input.by_lane[index_of(object.name) % lanes_.size()].push_back(i++);
  return input;
}

Accumulator::Loaded Accumulator::load_sum(const Header& /*header*/, Profile sum,
                                          const Origin& /*origin*/) const {
  Loaded input = divide(std::move(sum.functions));
  input.inexact_by_lane.resize(lanes_.size());
  return input;
}

void Accumulator::select(Loaded& input, const std::function<bool(uint64_t)>& is_wanted) {
  for (std::vector<size_t>& of_lane : input.by_lane)
    std::erase_if(of_lane, [&](size_t i) { return !is_wanted(index_of(input.objects[i].name)); });
}

std::vector<NameId> Accumulator::names_in(const Loaded& input) {
  std::vector<NameId> names(input.objects.size());
  std::ranges::transform(input.objects, names.begin(), &ObjectFile::name);
  return names;
}

bool Accumulator::admit(Loaded& input, const std::string& path) {
  for (const ObjectFile& object : input.objects) {
    const auto known = known_.find(object.name);
    if (known == known_.end()) continue;
    if (const auto difference = first_difference(known->second.outline, object.outline)) {
      fail<Misfit>("{} is from another build than in {}: {}",
                   printable(setup_.names->text(object.name)), known->second.input, *difference);
    }
  }
  for (const ObjectFile& object : input.objects) {
    if (const auto known = known_.find(object.name); known != known_.end()) {
      complete(known->second.outline, object.outline);
    } else {
      known_.emplace(object.name, Known{object.outline, path});
    }
  }
  has_admitted_ = true;
  return true;
}

void Accumulator::fold(Loaded& input, size_t lane) {
  InexactFinder inexact;
  for (const size_t i : input.by_lane[lane]) {
    ObjectFile& object = input.objects[i];
    const std::pair key(object.name, setup_.sources_apart ? object.account.first_source() : 0);
    const auto known = lanes_[lane].find(key);
    const bool is_new = known == lanes_[lane].end();
    const Account account = object.account;
    inexact.watch(index_of(object.name), account, is_new ? nullptr : &known->second.account, [&] {
      if (!is_new) return add(known->second, std::move(object));
      lanes_[lane].emplace(key, std::move(object));
    });
  }
  if (!input.inexact_by_lane.empty()) input.inexact_by_lane[lane] = std::move(inexact).result();
}

Profile Accumulator::finish(Warnings& warnings) && {
  Profile profile{setup_.names};
  for (Lane& lane : lanes_) {
    for (auto& [key, object] : lane)
      profile.functions.emplace_back(std::move(object)).outline = known_.at(key.first).outline;
  }
  sort_hottest_first(profile);
  warn_of_stamps(profile, warnings);
  warn_of_copies(profile, warnings);
  return profile;
}

}  // namespace profmill::gcda
