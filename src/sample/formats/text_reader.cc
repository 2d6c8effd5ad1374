// Cuts a stream of text into chunks at function headers, and joins what they parse to.

#include <algorithm>
#include <cstring>
#include <iterator>
#include <memory>
#include <optional>
#include <string>

#include "sample/formats/formats.h"
#include "sample/formats/text_parser.h"
#include "sample/model/function_set.h"
#include "util/fail.h"
#include "util/ordered_pipeline.h"
#include "util/strings.h"

namespace profmill::sample {
namespace {

struct Chunk {
  std::shared_ptr<const Buffer> block;
  std::string_view text;
  ParsedText parsed;
  bool may_be_cut = false;
  /// Why the stream could not be read. It waits its turn, so that an earlier error always wins.
  std::string read_error;
};

/// 0 if there is none.
size_t after_last_newline(std::string_view text) {
  const void* const newline = text.empty() ? nullptr : memrchr(text.data(), '\n', text.size());
  return newline == nullptr
             ? 0
             : static_cast<size_t>(static_cast<const char*>(newline) + 1 - text.data());
}

/// Where the last header starts, looking no further back than the line at `searched`; 0 if there is
/// none.
size_t last_header(std::string_view text, size_t searched) {
  for (size_t start = text.size(); start > std::max<size_t>(searched, 1);) {
    start = after_last_newline(text.substr(0, start - 1));
    if (start == 0) break;
    const char first = text[start];
    if (!is_blank(first) && first != '\n' && first != '#' && first != byte_order_mark.front())
      return start;
  }
  return 0;
}

/// The size of the first functions that make a task.
size_t first_task(std::string_view functions) {
  constexpr size_t task_size = io::InputStream::block_size;
  for (size_t size = task_size; size + task_size / 2 < functions.size(); size += task_size) {
    if (const size_t cut = last_header(functions.substr(0, size), size - task_size)) return cut;
  }
  return functions.size();
}

class Chunker {
 public:
  explicit Chunker(io::InputStream& stream) : stream_(stream) {}

  std::optional<Chunk> next() {
    if (done_ && rest_.empty()) return std::nullopt;
    try {
      if (rest_.empty()) {
        block_ = std::make_shared<const Buffer>(stream_.take(find_cut()));
        rest_ = block_->view();
      }
      const std::string_view text = rest_.substr(0, first_task(rest_));
      rest_.remove_prefix(text.size());
      return Chunk{.block = rest_.empty() ? std::move(block_) : block_, .text = text};
    } catch (const Error& error) {
      done_ = true;
      return Chunk{.read_error = error.what()};
    }
  }

 private:
  size_t find_cut() {
    size_t line_start = 0;
    for (size_t searched = 0;; stream_.fill()) {
      const std::string_view text = stream_.buffered();
      if (const size_t start = after_last_newline(text.substr(searched)))
        line_start = searched + start;
      // An endless line goes to the parser as it is, to be refused with its number.
      done_ = stream_.exhausted() || text.size() - line_start > longest_line;
      if (done_) return text.size();
      if (const size_t cut = last_header(text, searched); cut != 0) return cut;
      searched = text.size();
    }
  }

  io::InputStream& stream_;
  bool done_ = false;
  /// Whole functions that were read, and those of them that are in no chunk yet.
  std::shared_ptr<const Buffer> block_;
  std::string_view rest_;
};

/// A function takes far more memory than its shortest text, so where those are that short, repeats
/// are added up at once. With checksums they could conflict, and must wait for their turn.
void shrink_if_dense(Chunk& chunk, const std::shared_ptr<NameTable>& names) {
  constexpr size_t short_function = 64;
  ParsedText& parsed = chunk.parsed;
  if (parsed.functions.size() <= chunk.text.size() / short_function || parsed.properties.probes ||
      !parsed.error.empty())
    return;
  Profile part{.names = names};
  part.functions = std::move(parsed.functions);
  add_up_repeats(part, MergeRule::pieces);
  parsed.functions = std::move(part.functions);
}

class Joiner {
 public:
  explicit Joiner(Profile& profile) : profile_(profile) {}

  void append(Chunk& chunk) {
    if (!chunk.read_error.empty()) throw Error(chunk.read_error);
    ParsedText& parsed = chunk.parsed;
    note_first(first_context_line_, parsed.first_context_line);
    note_first(first_plain_line_, parsed.first_plain_line);
    if (first_context_line_ != 0 && first_plain_line_ != 0) {
      fail("line {}: a profile cannot mix contexts (line {}) with plain functions (line {})",
           std::max(first_context_line_, first_plain_line_), first_context_line_,
           first_plain_line_);
    }
    lines_ += parsed.lines;
    if (!parsed.error.empty()) fail("line {}: {}", lines_, parsed.error);

    Properties& properties = profile_.properties;
    properties.contexts = first_context_line_ != 0;
    properties.probes |= parsed.properties.probes;
    properties.preinlined |= parsed.properties.preinlined;
    properties.split_layout |= parsed.properties.split_layout;
    std::ranges::move(parsed.functions, std::back_inserter(profile_.functions));
  }

 private:
  void note_first(size_t& first, size_t line_in_chunk) const {
    if (first == 0 && line_in_chunk != 0) first = lines_ + line_in_chunk;
  }

  Profile& profile_;
  size_t lines_ = 0;
  size_t first_context_line_ = 0;
  size_t first_plain_line_ = 0;
};

}  // namespace

void read_text(io::InputStream& stream, Profile& profile, Warnings& warnings) {
  Chunker chunker(stream);
  Joiner joiner(profile);
  ordered_pipeline<Chunk>([&] { return chunker.next(); },
                          [&](Chunk& chunk) {
                            chunk.parsed = parse_text(chunk.text, *profile.names);
                            shrink_if_dense(chunk, profile.names);
                            chunk.may_be_cut = ends_within_line(chunk.text);
                            chunk.block.reset();
                          },
                          [&](Chunk& chunk) {
                            joiner.append(chunk);
                            if (chunk.may_be_cut)
                              warnings.push_back({Warning::Kind::no_final_newline});
                          });
}

}  // namespace profmill::sample
