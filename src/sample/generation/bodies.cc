#include "sample/generation/bodies.h"

#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>

namespace profmill::sample {
namespace {

bool is_cold_part(std::string_view symbol) {
  return symbol.find(".cold") != std::string_view::npos;
}

/// GCC gives static functions and lambdas no linkage name, so only their symbols tell them apart.
std::string_view name_for_gcc(const elf::SourceFunction& function, const elf::Program& program) {
  std::string_view name;
  for (const elf::AddressRange& range : function.ranges) {
    for (const elf::Symbol& symbol : program.functions_at(range.begin)) {
      const std::string_view own = symbol.name.substr(0, symbol.name.find(".cold"));
      if (own == function.name) return own;
      if (name.empty()) name = own;
    }
  }
  return name.empty() ? function.name : name;
}

bool is_entry(const Part& part, const CodeBody& body, const elf::Program& program) {
  const std::span symbols = program.functions_at(part.begin);
  if (body.compiler != elf::Compiler::clang && !symbols.empty())
    return !std::ranges::all_of(symbols, is_cold_part, &elf::Symbol::name);
  return body.parts.size() == 1 || std::ranges::any_of(symbols, [&](const elf::Symbol& symbol) {
           return canonical_name(symbol.name) == body.name;
         });
}

}  // namespace

std::string_view canonical_name(std::string_view name) {
  for (const std::string_view suffix : {".llvm.", ".part."}) {
    const size_t start = name.rfind(suffix);
    if (start != std::string_view::npos && name.rfind('.') == start + suffix.size() - 1)
      name = name.substr(0, start);
  }
  return name;
}

Bodies::Bodies(const elf::Program& program, const elf::SourceMap& sources, bool adds_symbols) {
  // For Clang, functions of one name share a body. GCC's clones are separate code, each counted
  // alone.
  boost::unordered_flat_map<std::string_view, uint32_t, std::hash<std::string_view>> by_name;
  const auto body_for = [&](std::string_view name, elf::Compiler compiler) {
    auto index = static_cast<uint32_t>(bodies_.size());
    if (compiler == elf::Compiler::clang) index = by_name.try_emplace(name, index).first->second;
    if (index == bodies_.size()) bodies_.push_back({name, compiler});
    return index;
  };
  // Where two start at one address, the first counts.
  const auto tidy = [&] {
    std::ranges::stable_sort(parts_, {}, &Part::begin);
    parts_.erase(std::ranges::unique(parts_, {}, &Part::begin).begin(), parts_.end());
    for (size_t i = 1; i < parts_.size(); ++i)
      parts_[i - 1].end = std::min(parts_[i - 1].end, parts_[i].begin);
  };

  for (uint32_t index = 0; const elf::SourceFunction& function : sources.functions()) {
    const uint32_t body =
        body_for(function.compiler == elf::Compiler::clang ? canonical_name(function.name)
                                                           : name_for_gcc(function, program),
                 function.compiler);
    for (const auto& [begin, end] : function.ranges) parts_.push_back({begin, end, body, index});
    ++index;
  }
  tidy();
  if (adds_symbols) {
    std::vector<Part> more;
    for (const elf::Symbol& symbol : program.functions()) {
      if (part_at(symbol.address) != nullptr) continue;
      more.push_back({symbol.address, symbol.address + symbol.size,
                      body_for(canonical_name(symbol.name), elf::Compiler::clang)});
    }
    parts_.insert(parts_.end(), more.begin(), more.end());
    tidy();
  }
  for (uint32_t i = 0; i < parts_.size(); ++i) bodies_[parts_[i].body].parts.push_back(i);
  for (Part& part : parts_) part.is_entry = is_entry(part, bodies_[part.body], program);
}

const Part* Bodies::part_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(parts_, address, {}, &Part::begin);
  return after != parts_.begin() && address < (after - 1)->end ? &*(after - 1) : nullptr;
}

}  // namespace profmill::sample
