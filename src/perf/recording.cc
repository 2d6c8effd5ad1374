#include "perf/recording.h"

#include <map>
#include <set>
#include <unordered_map>

#include "names/demangle.h"
#include "util/strings.h"

namespace profmill::perf {
namespace {

std::string_view shown_name(std::string_view path) {
  if (path.find("_jit_app_cache:") != std::string_view::npos) return "[JIT app cache]";
  if (path.find("_jit_zygote_cache:") != std::string_view::npos) return "[JIT zygote cache]";
  return path;
}

/// Android's dynamic linker gives its own symbols a prefix.
std::string method_name(std::string_view symbol) {
  const bool in_linker = consume(symbol, "__dl_");
  const std::string_view stub = symbol.ends_with("@plt") ? "@plt" : "";
  symbol.remove_suffix(stub.size());
  return fmt::format("{}{}{}", in_linker ? "[linker]" : "", demangle(symbol), stub);
}

/// The address that the file's symbols use.
uint64_t file_address(uint64_t address, const Mapping& mapping, const Binary* binary) {
  if (mapping.is_jit) return address;
  const uint64_t within = address - mapping.start;
  if (binary == nullptr) return within;
  if (!binary->segments.empty()) {
    const uint64_t offset = within + mapping.file_offset;
    return elf::code_address(binary->segments, offset).value_or(offset);
  }
  switch (binary->type) {
    case Binary::Type::dex:
      return within + mapping.file_offset;
    case Binary::Type::module:
      return within - binary->first_offset.value_or(0) + binary->first_address;
    case Binary::Type::elf:
      return within + binary->first_address +
             (binary->first_offset ? mapping.file_offset - *binary->first_offset : 0);
    default:
      return address;
  }
}

class Symbolizer {
 public:
  Symbolizer(const Header& header, const Processes& processes, NameTable& names,
             ElfFiles& elf_files)
      : header_(header),
        processes_(processes),
        names_(names),
        elf_files_(elf_files),
        unknown_(names.intern(unknown)) {
    add_kallsyms(header.kallsyms, kernel_.symbols);
    for (const auto& [path, binary] : header.binaries) {
      if (binary.type == Binary::Type::kernel) {
        for (const SymbolTable::Symbol& symbol : binary.symbols.all())
          kernel_.symbols.add(symbol.address, symbol.size, binary.symbols.name_of(symbol));
      }
      std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
      if (binary.type == Binary::Type::symbol_map && consume(name, "perf-")) {
        if (const auto pid = parse_number<uint32_t>(take_until(name, ".map")))
          add_symbol_map(*pid, path, binary);
      }
    }
    kernel_.symbols.sort();
  }

  Place place_of(const Hit& hit) {
    if (hit.mapping == nullptr) return in_symbol_map(hit);
    const Mapping& mapping = *hit.mapping;
    const bool is_kernel_itself =
        mapping.in_kernel && (mapping.path.starts_with(kernel_name) || mapping.path == "[bpf]");
    if (const std::optional<Place> place = header_.is_linux ? on_this_machine(hit) : std::nullopt)
      return *place;
    if (!is_kernel_itself) {
      const Dso& dso = dso_of(mapping);
      const Place place = find(dso, file_address(hit.address, mapping, dso.binary));
      // simpleperf lists a module's functions among the kernel's, if not with the module.
      if (!mapping.in_kernel || header_.is_linux || place.method != unknown_) return place;
    }
    return find({names_.intern(kernel_name), &kernel_}, hit.address);
  }

  std::vector<std::string> missing_symbols() const { return {missing_.begin(), missing_.end()}; }

 private:
  struct Dso {
    NameId name = NameId::empty;
    const Binary* binary = nullptr;
  };

  /// A `perf-PID.map` file stands for the pages that its symbols touch, wherever nothing is mapped.
  struct SymbolMap {
    Dso dso;
    /// The last page of each run of them, by the first.
    std::map<uint64_t, uint64_t> pages;
  };
  static constexpr uint64_t page_size = 4096;

  /// Linux perf stores no symbols for the kernel, nor for code that was made while it recorded.
  std::optional<Place> on_this_machine(const Hit& hit) {
    const Mapping& mapping = *hit.mapping;
    if (mapping.is_anonymous()) {
      const std::string path = fmt::format("/tmp/perf-{}.map", hit.pid);
      const Binary* const map = elf_files_.find_symbol_map(path);
      return map == nullptr ? std::nullopt
                            : std::optional(find({names_.intern(path), map}, hit.address));
    }
    std::string_view mark = mapping.path;
    if (!mapping.in_kernel || !consume(mark, kernel_name)) return std::nullopt;
    const ElfFiles::Kernel* const kernel = elf_files_.find_kernel(header_.build_id_of(mapping));
    if (kernel == nullptr || !kernel->marks.contains(mark) || mapping.file_offset == 0)
      return std::nullopt;
    return find({names_.intern(kernel_name), &kernel->binary},
                hit.address - mapping.file_offset + kernel->marks.find(mark)->second);
  }

  void add_symbol_map(uint32_t pid, const std::string& path, const Binary& binary) {
    SymbolMap& map = symbol_maps_[pid] = {{names_.intern(path), &binary}};
    uint64_t last = 0;
    for (const SymbolTable::Symbol& symbol : binary.symbols.all()) {
      if (symbol.size == 0) continue;
      map.pages[symbol.address / page_size] = last =
          std::max(last, (symbol.address + symbol.size - 1) / page_size);
    }
  }

  Place in_symbol_map(const Hit& hit) {
    uint32_t pid = hit.pid;
    // A forked process has its parent's; the count only guards against reused ids that form a loop.
    for (size_t generations = 0; !symbol_maps_.empty() && generations < 64; ++generations) {
      if (const auto map = symbol_maps_.find(pid); map != symbol_maps_.end()) {
        const auto after = map->second.pages.upper_bound(hit.address / page_size);
        if (after != map->second.pages.begin() &&
            std::prev(after)->second >= hit.address / page_size)
          return find(map->second.dso, hit.address);
      }
      const auto parent = processes_.parents().find(pid);
      if (parent == processes_.parents().end()) break;
      pid = parent->second;
    }
    return find({unknown_}, hit.address);
  }

  const Dso& dso_of(const Mapping& mapping) {
    const auto [place, is_new] = dsos_.try_emplace(&mapping);
    if (is_new) place->second = {names_.intern(shown_name(mapping.path)), binary_of(mapping)};
    return place->second;
  }

  /// A device's files are not this machine's, so for simpleperf they are read only from `--symfs`.
  const Binary* binary_of(const Mapping& mapping) {
    const auto embedded = header_.binaries.find(mapping.path);
    const Binary* const stored = embedded == header_.binaries.end() ? nullptr : &embedded->second;
    const bool is_file =
        mapping.path.starts_with('/') && !mapping.path.starts_with("//") && !mapping.in_kernel;
    if (!is_file || (stored != nullptr && !stored->symbols.all().empty()) ||
        (!header_.is_linux && !elf_files_.has_symfs()))
      return stored;

    const ElfFiles::Found found = elf_files_.find(mapping.path, header_.build_id_of(mapping));
    if (found.binary != nullptr) return found.binary;
    missing_.insert(found.problem);
    return stored;
  }

  Place find(const Dso& dso, uint64_t address) {
    const SymbolTable::Symbol* const symbol =
        dso.binary != nullptr ? dso.binary->symbols.find(address) : nullptr;
    if (symbol == nullptr) return {.dso = dso.name, .method = unknown_, .offset = address};
    const auto [method, is_new] = methods_.try_emplace(symbol);
    if (is_new) method->second = names_.intern(method_name(dso.binary->symbols.name_of(*symbol)));
    return {.dso = dso.name, .method = method->second, .offset = address - symbol->address};
  }

  const Header& header_;
  const Processes& processes_;
  NameTable& names_;
  ElfFiles& elf_files_;
  NameId unknown_;
  Binary kernel_{.type = Binary::Type::kernel};
  std::unordered_map<uint32_t, SymbolMap> symbol_maps_;
  std::unordered_map<const Mapping*, Dso> dsos_;
  std::unordered_map<const SymbolTable::Symbol*, NameId> methods_;
  std::set<std::string> missing_;
};

}  // namespace

Recording read_recording(io::InputStream& stream, uint64_t max_size, NameTable& names,
                         ElfFiles& elf_files, Warnings& warnings) {
  Header header;
  Replay replay(header);
  replay.read(stream, max_size, warnings);

  std::vector<NameId> events(header.events.size());
  for (size_t i = 0; i < events.size(); ++i) events[i] = names.intern(header.event_name(i));
  Symbolizer symbolizer(header, replay.processes(), names, elf_files);
  Recording recording{.architecture = header.architecture};
  recording.rows.reserve(replay.hits().size());
  for (const auto& [hit, total] : replay.hits())
    recording.rows.emplace_back(Row{symbolizer.place_of(hit), total}).place.event =
        events[hit.event];
  recording.missing_symbols = symbolizer.missing_symbols();
  return recording;
}

}  // namespace profmill::perf
