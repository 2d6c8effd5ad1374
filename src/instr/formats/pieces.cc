#include "instr/formats/pieces.h"

#include <bit>
#include <cstring>

#include "instr/model/names.h"
#include "io/codecs/deflate.h"
#include "util/strings.h"

namespace profmill::instr {
namespace {

constexpr std::string_view name_separator = "\1";

}  // namespace

std::pair<unsigned, uint64_t> read_version(ByteCursor& in, ByteOrder order) {
  const ByteCursor start = in;
  const uint64_t word = order(in.u64("the version"));
  const auto version = static_cast<uint32_t>(word);
  if (const uint64_t unknown = (word - version) & (flag::loop_entries - 1))
    start.reject("flag bit {} is unknown; it may be newer than LLVM 23", std::countr_zero(unknown));
  return {version, word - version};
}

void read_counters(ByteCursor& in, uint64_t count, ByteOrder order, Counters& counters) {
  if (count == 0) in.reject("a record has no counters");
  const std::string_view stored =
      in.bytes(8 * in.plausible(count, 8, "the number of counters"), "the counters");
  const size_t start = counters.size();
  counters.resize(start + count, boost::container::default_init);
  std::memcpy(&counters[start], stored.data(), stored.size());
  for (size_t i = start; order.reversed && i < counters.size(); ++i)
    counters[i] = order(counters[i]);
}

std::vector<NameId> read_name_blob(ByteCursor in, NameTable& names, uint64_t max_size) {
  std::vector<NameId> ids;
  uint64_t total_size = 0;
  while (!in.at_end()) {
    const uint64_t plain_size = in.uleb("the size of the names");
    const uint64_t stored_size = in.uleb("the compressed size of the names");
    total_size = saturating_add(total_size, plain_size);
    if (stored_size != 0 && total_size > max_size)
      in.reject("{}", io::size_limit_message(max_size));
    const Buffer inflated =
        stored_size == 0 ? Buffer() : io::inflate_block(in, stored_size, plain_size);
    for (std::string_view text = stored_size == 0 ? in.bytes(plain_size, "the names")
                                                  : inflated.view();
         !text.empty();) {
      ids.push_back(names.intern(take_until(text, name_separator)));
    }
    in.skip_zeros();
  }
  return ids;
}

void write_name_blob(const std::vector<NameId>& listed, const NameTable& names, Buffer& out) {
  if (listed.empty()) return;
  Buffer text;
  for (const NameId name : listed) {
    if (text.size() > 0) text.append(name_separator);
    text.append(names.text(name));
  }
  out.append_uleb(text.size());
  out.append_uleb(0);
  out.append(text.view());
}

std::vector<std::string> read_binary_ids(ByteCursor in, ByteOrder order) {
  std::vector<std::string> ids;
  while (!in.at_end()) {
    const uint64_t size = order(in.u64("the size of a binary id"));
    if (size == 0) in.reject("a binary id is empty");
    ids.emplace_back(in.bytes(size, "a binary id"));
    in.bytes(padding_of(size), "a binary id");
  }
  return ids;
}

void write_binary_ids(const std::set<std::string>& ids, Buffer& out) {
  for (const std::string& id : ids) {
    out.append_u64(id.size());
    out.append(id);
    out.append('\0', padding_of(id.size()));
  }
}

void add_traces(std::span<const StoredTrace> stored, ParsedInput& parsed, NameTable& names) {
  if (stored.empty()) return;
  const TargetNames named = by_hash(parsed.record_names(), names);
  for (const auto& [weight, hashes] : stored) {
    Trace& trace = parsed.traces.emplace_back(Trace{.weight = weight});
    trace.functions.reserve(hashes.size());
    for (const uint64_t hash : hashes) {
      const auto name = named.find(hash);
      trace.functions.push_back(name != named.end() ? name->second : names.intern_hash(hash));
    }
  }
}

void read_value_block(ByteCursor& in, ByteOrder order, RecordList& records) {
  const uint32_t size = order(in.u32("a value block"));
  if (size < 8 || size % 8 != 0)
    in.reject("a value block has the size {}, which is no multiple of 8", size);
  uint32_t kinds = order(in.u32("a value block"));
  if (size == 8 && kinds == 0) return;
  ByteCursor block = in.slice(size - 8, "a value block");
  uint32_t least_kind = 0;
  for (; kinds > 0; --kinds) {
    const uint32_t kind = order(block.u32("a value kind"));
    if (kind < least_kind || kind >= value_kinds)
      block.reject("the value kind {} is unknown or out of order", kind);
    least_kind = kind + 1;
    records.site_counts[kind] = order(block.u32("a number of value sites"));
    const std::string_view sizes = block.bytes(records.site_counts[kind], "the value sites");
    block.bytes(padding_of(sizes.size()), "the value sites");
    for (const char site_size : sizes) {
      for (uint32_t left = records.site_sizes.emplace_back(static_cast<uint8_t>(site_size));
           left > 0; --left) {
        const uint64_t value = order(block.u64("a value"));
        records.values.push_back({value, order(block.u64("a value's count"))});
      }
    }
  }
}

void write_value_block(const Record& record, Buffer& out) {
  size_t size = 8 + sizeof(ValueCount) * record.values.size();
  uint32_t kinds = 0;
  for (const uint32_t sites : record.site_counts) {
    if (sites == 0) continue;
    size += 8 + sites + padding_of(sites);
    ++kinds;
  }
  out.append_u32(static_cast<uint32_t>(size));
  out.append_u32(kinds);

  std::span<const uint32_t> sizes = record.site_sizes;
  auto value = record.values.begin();
  for (uint32_t kind = 0; kind < value_kinds; ++kind) {
    const uint32_t sites = record.site_counts[kind];
    if (sites == 0) continue;
    out.append_u32(kind);
    out.append_u32(sites);
    auto end = value;
    for (const uint32_t site_size : sizes.first(sites)) {
      out.append(static_cast<char>(site_size));
      end += site_size;
    }
    out.append('\0', padding_of(sites));
    for (; value != end; ++value) {
      out.append_u64(value->value);
      out.append_u64(value->count);
    }
    sizes = sizes.subspan(sites);
  }
}

}  // namespace profmill::instr
