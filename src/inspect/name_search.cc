#include "inspect/name_search.h"

#include <unordered_set>

#include <fmt/format.h>

#include "instr/formats/text.h"
#include "job/merge.h"
#include "util/strings.h"

namespace profmill {
namespace {

/// The profile must have its name table to itself. That then also holds the names which the file
/// lists and does not use, and those of records that conflicted.
template <class Profile>
void search_profile(Profile& profile, const Redaction& unwanted, SearchedFile& file) {
  std::vector<NameUse> uses = list_names(profile);
  const NameTable& names = *profile.names;
  std::vector<NameUse> by_id(names.size());
  for (const NameUse& use : uses) by_id[index_of(use.name)] = use;

  std::vector<std::optional<uint32_t>> rules(by_id.size());
  const auto can_judge = [&](NameId name) {
    return !names.is_hash(name) || unwanted.can_judge_hashes();
  };
  for_each_index(rules.size(), 256, [&](size_t id) {
    const auto name = static_cast<NameId>(id);
    if (names.text(name).empty() || !can_judge(name)) return;
    if (const auto [is_redacted, matches] = unwanted.judge(name, names); !matches.empty())
      rules[id] = matches.front();
  });

  std::unordered_set<uint64_t> hashes;
  for (size_t id = 0; id < rules.size(); ++id) {
    const auto name = static_cast<NameId>(id);
    if (!can_judge(name)) hashes.insert(names.md5(name));
    if (const std::optional<uint32_t> rule = rules[id]) {
      file.hits.push_back(
          {by_id[id].places == 0 ? "name table" : by_id[id].places_text(),
           fmt::format("{}{}", names.is_hash(name) ? "the hash " : "", names.text(name)), *rule});
    }
  }
  // Text spells out a call target, although the profile then has only its hash.
  for (size_t id = 0; id < rules.size() && !hashes.empty(); ++id) {
    if (const auto name = static_cast<NameId>(id); !names.is_hash(name))
      hashes.erase(names.md5(name));
  }
  if (!hashes.empty())
    file.doubts.push_back(fmt::format("it has {} only as a hash, and {}",
                                      count_of(hashes.size(), "name"), unwanted.hash_obstacle()));
}

void search_comments(std::string_view text, const Redaction& unwanted, SearchedFile& file) {
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = take_until(text, "\n");
    consume(line, byte_order_mark);
    line = trim(line);
    if (!consume(line, "#")) continue;
    line = trim(line);
    if (instr::is_standard_comment(line)) continue;
    // The words too, since a pattern may be anchored, or be meant for the demangled name.
    std::vector<uint32_t> rules = unwanted.rules_against(line);
    for (std::string_view rest = line; rules.empty() && !rest.empty();) {
      const std::string_view word = take_until(rest, " ");
      rules = unwanted.judge(word.substr(0, word.find_first_of(":,"))).rules;
    }
    if (!rules.empty())
      file.hits.push_back(
          {fmt::format("comment on line {}", number), std::string(line), std::ranges::min(rules)});
  }
}

class NameSearch : public Collector {
 public:
  NameSearch(const Reading& reading, const OutputTask& task, const Redaction& unwanted,
             std::vector<SearchedFile>& files)
      : reading_(reading),
        task_(task),
        unwanted_(unwanted),
        files_(files),
        found_(task.inputs.size()) {}

  void load(size_t input, io::Decoded& decoded, Warnings& warnings) override {
    SearchedFile& file = found_[input];
    decoded.stream.limit_size(reading_.max_input_size);
    while (!decoded.stream.exhausted()) decoded.stream.fill();
    // Only text has comments, and only a binary file has NUL bytes.
    if (const std::string_view bytes = decoded.stream.buffered();
        bytes.find('\0') == std::string_view::npos)
      search_comments(bytes, unwanted_, file);

    LoadedProfile loaded = read_whole(decoded, {.names = std::make_shared<NameTable>(),
                                                .reading = reading_,
                                                .accept_empty = true,
                                                .skips_uncorrelated = true,
                                                .drops_opaque_data = true});
    std::visit(
        [&]<class Profile>(Profile& profile) {
          if constexpr (HasNames<Profile>) {
            search_profile(profile, unwanted_, file);
          } else {
            file.doubts.emplace_back("it has GCC's counters, which know a function only by a hash");
          }
        },
        loaded.profile);
    for (const Warning& warning : loaded.warnings) {
      if (warning.kind == Warning::Kind::unknown_section) {
        file.doubts.push_back(fmt::format("it has a section of unknown type {}", warning.subject));
      } else if (warning.kind == Warning::Kind::memprof_dropped) {
        file.doubts.emplace_back("it has a MemProf section, which cannot be searched");
      } else if (warning.kind != Warning::Kind::uncorrelated) {
        warnings.push_back(warning);
      }
    }
    if (const PlannedInput& planned = *task_.inputs[input]; !planned.is_named) {
      if (const std::vector<uint32_t> rules = unwanted_.rules_against(planned.file.relative_path);
          !rules.empty())
        file.hits.push_back({"path", planned.file.relative_path, std::ranges::min(rules)});
    }
    std::ranges::sort(file.hits);
  }

  bool admit(size_t input, const std::string& path) override {
    files_.emplace_back(std::move(found_[input])).path = path;
    return false;
  }

 private:
  const Reading& reading_;
  const OutputTask& task_;
  const Redaction& unwanted_;
  std::vector<SearchedFile>& files_;
  std::vector<SearchedFile> found_;
};

}  // namespace

Work search_names(const Redaction& unwanted, std::vector<SearchedFile>& files) {
  return [&](const JobContext& context, Results& results) {
    collect_inputs(
        context, results.tasks,
        [&](OutputTask& task) {
          return std::make_unique<NameSearch>(context.job.reading, task, unwanted, files);
        },
        [](Collector&, OutputTask&) {});
  };
}

}  // namespace profmill
