#include "elf/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <span>

#include "util/byte_cursor.h"

namespace profmill::elf {

class LineTable::Interpreter {
 public:
  Interpreter(ByteCursor section, uint64_t first_address, LineTable& table)
      : in_(section), first_address_(first_address), table_(table) {}

  void run() {
    read_header();
    while (!in_.at_end()) {
      const uint8_t opcode = in_.u8(what);
      if (opcode >= first_special_) {
        const unsigned step = opcode - first_special_;
        row_.source.line += static_cast<uint32_t>(line_base_) + step % line_range_;
        advance(step / line_range_);
        add_row();
      } else if (opcode == 0) {
        run_extended(in_.slice(in_.uleb(what), what));
      } else {
        run_standard(opcode);
      }
    }
  }

 private:
  static constexpr const char* what = "a line table";
  static constexpr Row first_row = {.source = {.line = 1}};

  /// The tables of folders and files are skipped, since a profile has no use for them.
  void read_header() {
    uint64_t size = in_.u32(what);
    const bool is_64_bit = size == UINT32_MAX;
    if (is_64_bit) size = in_.u64(what);
    in_ = in_.slice(size, what);
    const uint16_t version = in_.u16(what);
    if (version < 2 || version > 5) in_.reject("DWARF version {} is not supported", version);
    if (version == 5) in_.u16(what);  // the sizes of addresses and segments
    ByteCursor header = in_.slice(is_64_bit ? in_.u64(what) : in_.u32(what), what);
    instruction_size_ = header.u8(what);
    header.bytes(version >= 4 ? 2 : 1, what);  // operations in an instruction, and `is_stmt`
    line_base_ = header.u8(what);
    if (line_base_ > INT8_MAX) line_base_ -= 256;
    line_range_ = header.u8(what);
    first_special_ = header.u8(what);
    if (line_range_ == 0 || first_special_ == 0) header.reject("a line table's header is damaged");
    operand_counts_ = header.bytes(first_special_ - 1, what);
  }

  void advance(uint64_t instructions) { row_.address += instructions * instruction_size_; }

  void add_row() {
    table_.rows_.push_back(row_);
    row_.source.discriminator = 0;
  }

  void run_standard(uint8_t opcode) {
    switch (opcode) {
      case DW_LNS_copy:
        return add_row();
      case DW_LNS_advance_pc:
        return advance(in_.uleb(what));
      case DW_LNS_advance_line:
        row_.source.line += static_cast<uint32_t>(in_.sleb(what));
        return;
      case DW_LNS_const_add_pc:
        return advance((255 - first_special_) / line_range_);
      case DW_LNS_fixed_advance_pc:
        row_.address += in_.u16(what);
        return;
      default:
        for (char left = operand_counts_[opcode - 1U]; left > 0; --left) in_.uleb(what);
    }
  }

  void run_extended(ByteCursor in) {
    if (in.at_end()) return;
    const uint8_t opcode = in.u8(what);
    if (opcode == DW_LNE_set_address)
      row_.address = in.remaining() == 4 ? in.u32(what) : in.u64(what);
    if (opcode == DW_LNE_set_discriminator)
      row_.source.discriminator = static_cast<uint32_t>(in.uleb(what));
    if (opcode == DW_LNE_end_sequence) end_sequence();
  }

  void end_sequence() {
    std::vector<Row>& rows = table_.rows_;
    const size_t first = table_.sequences_.empty() ? 0 : table_.sequences_.back().end_row;
    const std::span own = std::span(rows).subspan(first);
    if (!own.empty() && own.front().address >= first_address_ &&
        own.front().address < row_.address && std::ranges::is_sorted(own, {}, &Row::address)) {
      table_.sequences_.push_back({own.front().address, row_.address, first, rows.size()});
    } else {
      rows.resize(first);
    }
    row_ = first_row;
  }

  ByteCursor in_;
  uint64_t first_address_;
  LineTable& table_;

  unsigned instruction_size_ = 1;
  int line_base_ = 0;
  unsigned line_range_ = 1;
  unsigned first_special_ = 1;
  std::string_view operand_counts_;

  Row row_ = first_row;
};

LineTable::LineTable(std::string_view section, uint64_t offset, uint64_t first_address) {
  ByteCursor in(section, ".debug_line");
  in.bytes(offset, "a line table");
  Interpreter(in, first_address, *this).run();
  // Where a linker has folded equal functions, the first describes the code.
  std::ranges::stable_sort(sequences_, {}, &Sequence::begin);
  sequences_.erase(std::ranges::unique(sequences_, {}, &Sequence::begin).begin(), sequences_.end());
}

SourceLine LineTable::at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(sequences_, address, {}, &Sequence::begin);
  if (after == sequences_.begin() || address >= (after - 1)->end) return {};
  const Sequence& sequence = *(after - 1);
  const std::span rows =
      std::span(rows_).subspan(sequence.first_row, sequence.end_row - sequence.first_row);
  return (std::ranges::upper_bound(rows, address, {}, &Row::address) - 1)->source;
}

}  // namespace profmill::elf
