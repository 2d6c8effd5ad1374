#include "sample/inspect/overview.h"
#include "text/json_values.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

/// Functions have the keys of `llvm-profdata show --show-format=json`, and may have more for what
/// it omits.
class FunctionJson {
 public:
  FunctionJson(const Profile& profile, bool has_more_keys)
      : profile_(profile), has_more_keys_(has_more_keys) {}

  Json of(const Function& function) const {
    Json json = {
        {"name", name(function.name())}, {"total", function.samples()}, {"head", function.head}};
    if (has_more_keys_ && profile_.properties.contexts)
      json["context"] = as_utf8(key_text(function, *profile_.names));
    if (has_more_keys_ && function.timestamp != 0) json["timestamp"] = function.timestamp;
    add_body(function.root(), json);
    return json;
  }

 private:
  std::string name(NameId id) const { return as_utf8(profile_.names->text(id)); }

  static Json located(const Entry& entry) {
    Json json = {{"line", entry.location.line()}};
    if (entry.location.discriminator() != 0) json["discriminator"] = entry.location.discriminator();
    return json;
  }

  Json line_json(const Entry& line) const {
    Json json = located(line);
    json["samples"] = line.count;
    std::vector<const Entry*> targets;
    for (const Entry* target : targets_hottest_first(line, targets)) {
      json["calls"].push_back({{"function", name(target->name)}, {"samples", target->count}});
    }
    return json;
  }

  void add_more_keys(const Entry& function, const Body& body, Json& json) const {
    if (const NameId file = profile_.gcov.file_of(function.name); file != NameId::empty)
      json["file"] = name(file);
    for (const auto& [kind, key] :
         {std::pair(EntryKind::checksum, "checksum"), {EntryKind::attributes, "attributes"}}) {
      if (const uint64_t value = metadata(function, kind)) json[key] = value;
    }
    for (const Entry& vtable : body.vtables) {
      json["vtables"]
          .emplace_back(located(vtable))
          .update({{"type", name(vtable.name)}, {"samples", vtable.count}});
    }
  }

  void add_body(const Entry& function, Json& json) const {
    const Body body(function);
    if (has_more_keys_) add_more_keys(function, body, json);
    for (const Entry& line : body.lines) json["body"].push_back(line_json(line));
    // Last, because adding a key to an ordered object can copy all that it holds.
    for (const Entry& inlinee : body.inlinees) {
      Json& site = json["callsites"].emplace_back(located(inlinee));
      add_body(inlinee, site["samples"].emplace_back(
                            Json{{"name", name(inlinee.name)}, {"total", inlinee.count}}));
    }
  }

  const Profile& profile_;
  bool has_more_keys_;
};

Json module_json(const std::pair<const std::string, Module>& named) {
  const Module& module = named.second;
  Json json = {{"path", as_utf8(module.path)},
               {"exported", module.exported},
               {"language", module.language},
               {"memory_kib", module.memory_kib}};
  for (size_t i = 0; i < module.lists.size(); ++i)
    json[Module::list_names[i]] = array_of(module.lists[i], as_utf8);
  return json;
}

Json overview_json(const Overview& overview) {
  const Summary& summary = overview.summary;
  return {{"schema", 1},
          {"kind", "sample"},
          {"format", overview.format},
          {"version", overview.version.empty() ? Json() : Json(overview.version)},
          {"compression", name_of(overview.codec)},
          {"flags", overview.flags},
          {"summary",
           {{"functions", overview.functions},
            {"samples", saturate(overview.samples)},
            {"samples_are", "stored totals"},
            {"lines", summary.lines},
            {"total_count", summary.total},
            {"largest_count", summary.largest_count},
            {"largest_head", summary.largest_head},
            {"hot_threshold", summary.hot_threshold()},
            {"cold_threshold", summary.cold_threshold()},
            {"hot_functions", overview.hot_functions},
            {"cutoffs", cutoffs_json(summary.rows)}}},
          {"hottest", array_of(overview.hottest, [](const HotFunction& function) {
             return Json{{"name", as_utf8(function.name)},
                         {"total", function.total},
                         {"largest_count", function.largest_count},
                         {"entries", function.entries}};
           })}};
}

}  // namespace

void show_as_json(const Overview& overview, const Profile& profile, const ShowOptions& options,
                  io::Sink& out) {
  Json json = overview_json(overview);
  if (options.symbols || options.everything) {
    json["symbols"] = array_of(profile.symbols,
                               [&](NameId symbol) { return as_utf8(profile.names->text(symbol)); });
  }
  if (options.everything && profile.gcov.version)
    json["modules"] = array_of(profile.gcov.modules, module_json);
  if (options.everything && profile.gcov.working_set) {
    json["working_set"] = array_of(profile.gcov.working_set->rows, [](const WorkingSet::Row& row) {
      return Json{{"blocks", row.blocks}, {"minimum", row.minimum}};
    });
  }
  if (!options.dumps_functions()) return out.write(json.dump(2) + "\n");
  const FunctionJson convert(profile, true);
  write_with_array(
      json, "functions", profile.functions.size(),
      [&](size_t i) { return convert.of(profile.functions[i]); }, out);
}

void show_as_llvm_json(const Profile& profile, io::Sink& out) {
  if (profile.functions.empty()) return out.write("[]\n");
  const FunctionJson convert(profile, false);
  const auto batches = batches_of(profile.functions);
  io::write_in_order(
      batches.size(),
      [&](size_t i, Buffer& text) {
        // Each batch is laid out as an array, and gives up its brackets.
        const std::string array = array_of(batches[i], [&](const Function& function) {
                                    return convert.of(function);
                                  }).dump(2);
        text.append(i == 0 ? "[" : ",");
        text.append(std::string_view(array).substr(1, array.size() - 3));
      },
      out);
  out.write("\n]\n");
}

}  // namespace profmill::sample
