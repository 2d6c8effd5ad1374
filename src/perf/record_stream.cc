#include "perf/record_stream.h"

#include <string>

#include "io/codecs/zstd.h"
#include "util/counts.h"

namespace profmill::perf {
namespace {

constexpr size_t record_header_size = 8;

/// simpleperf's own records keep the high half of their size in `misc`.
uint64_t size_of_record(ByteCursor in) {
  const auto type = static_cast<RecordType>(in.u32("a record"));
  const uint64_t misc = in.u16("a record");
  const uint64_t size =
      in.u16("a record") | (type >= RecordType::first_of_simpleperf ? misc << 16 : 0);
  if (size < record_header_size) in.reject("a record has the size {}: the file is damaged", size);
  return size;
}

class RecordReader {
 public:
  RecordReader(io::InputStream& stream, const DataSection& section,
               const std::function<void(const Record&)>& visit)
      : stream_(stream),
        section_(section),
        visit_(visit),
        offset_(section.offset),
        end_(section.size ? saturating_add(section.offset, *section.size) : max_count) {}

  void read() {
    while (offset_ < end_ && (section_.size || !buffered(1).at_end())) {
      const uint64_t size = size_of_record(buffered(record_header_size));
      const Record record = parse_record(buffered(size).slice(size, "a record"));
      const uint64_t attached = attached_size(record);
      unpack(record);
      skip(saturating_add(size, attached));
    }
    if (!pending_.empty() || split_.size() > 0)
      fail("offset {}: the last record is incomplete: the file is cut short or damaged", offset_);
  }

 private:
  /// At least `size` bytes, unless the section has fewer.
  ByteCursor buffered(uint64_t size) {
    while (stream_.buffered().size() < size && stream_.fill(256 << 10)) {
    }
    return ByteCursor(stream_.buffered().substr(0, end_ - offset_), {}, offset_);
  }

  void skip(uint64_t size) {
    while (size > 0) {
      ByteCursor in = buffered(1);
      const size_t step =
          in.bytes(std::clamp<uint64_t>(in.remaining(), 1, size), "a record's attachment").size();
      stream_.consume(step);
      offset_ += step;
      size -= step;
    }
  }

  /// Two kinds of record are followed by bytes that their size does not cover.
  uint64_t attached_size(Record record) const {
    if (record.type == RecordType::auxtrace) return record.body.u64("a trace");
    return record.type == RecordType::tracing_data && !section_.size
               ? record.body.u32("the tracing data")
               : 0;
  }

  void unpack(Record record) {
    if (record.type == RecordType::compressed) return decompress(record.body, record.body.rest());
    if (record.type != RecordType::compressed2) return join(record);
    const std::string_view bytes =
        record.body.bytes(record.body.u64("compressed records"), "compressed records");
    decompress(record.body, bytes);
  }

  /// All compressed records form one stream, and a record may straddle two of them.
  void decompress(const ByteCursor& place, std::string_view piece) {
    if (!decoder_) decoder_.emplace();
    while (true) {
      const size_t size = [&] {
        try {
          return decoder_->decode(piece, pending_);
        } catch (const Error& error) {
          place.reject("{}", error.what());
        }
      }();
      if (size == 0 && piece.empty()) return;
      plain_size_ += size;
      if (plain_size_ > section_.max_plain_size)
        place.reject("{}", io::size_limit_message(section_.max_plain_size));
      ByteCursor in(pending_, "the decompressed records", plain_size_ - pending_.size());
      while (in.remaining() >= record_header_size && in.remaining() >= size_of_record(in)) {
        join(parse_record(in.slice(size_of_record(in), "a record")));
      }
      pending_.erase(0, pending_.size() - in.remaining());
    }
  }

  void join(const Record& record) {
    if (record.type == RecordType::split) return split_.append(record.body.rest());
    if (record.type != RecordType::split_end) return visit_(record);
    ByteCursor in(split_.view(), "a split record");
    visit_(parse_record(in.slice(size_of_record(in), "a record")));
    split_ = Buffer();
  }

  io::InputStream& stream_;
  const DataSection& section_;
  const std::function<void(const Record&)>& visit_;
  uint64_t offset_;
  uint64_t end_;
  std::optional<io::ZstdFeed> decoder_;
  std::string pending_;
  uint64_t plain_size_ = 0;
  Buffer split_;
};

}  // namespace

Record parse_record(ByteCursor whole) {
  ByteCursor in = whole;
  const auto type = static_cast<RecordType>(in.u32("a record"));
  const uint16_t misc = in.u16("a record");
  in.u16("a record");
  return {type, misc, whole, in};
}

void for_each_record(io::InputStream& stream, const DataSection& section,
                     const std::function<void(const Record&)>& visit) {
  RecordReader(stream, section, visit).read();
}

}  // namespace profmill::perf
