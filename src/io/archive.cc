#include "io/archive.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "io/archive_reader.h"
#include "util/digest.h"
#include "util/fail.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

namespace fs = std::filesystem;

/// Old tar files have no magic number, but every header has a checksum.
bool is_tar_header(std::string_view block) {
  constexpr size_t field = 148;
  constexpr size_t field_size = 8;
  if (block.size() < tar_block_size ||
      block.substr(0, tar_block_size).find('\0') == std::string_view::npos)
    return false;
  unsigned sum = ' ' * field_size;
  for (size_t i = 0; i < tar_block_size; ++i) {
    if (i < field || i >= field + field_size) sum += static_cast<uint8_t>(block[i]);
  }
  const std::string_view digits = trim(block.substr(field, field_size));
  return parse_number<unsigned>(digits.substr(0, digits.find_first_not_of("01234567")), 8) == sum;
}

std::string normal(const fs::path& path) {
  return path.relative_path().lexically_normal();
}

void measure(ArchiveReader& reader, uint64_t max_size, Member& member) {
  Digest digest;
  for (Buffer piece; member.size <= max_size && reader.read_more(piece); piece.truncate(0)) {
    digest.add_bytes(piece.view());
    member.size += piece.size();
  }
  member.digest = digest.hex();
  if (member.size > max_size) member.error = size_limit_message(max_size);
}

struct Link {
  std::string target;
  bool is_symbolic = false;
};

/// Gives each link the bytes of its target, as if the archive had been unpacked.
void resolve_links(std::vector<Member>& files, const std::map<std::string, Link>& links) {
  constexpr int longest_chain = 40;
  std::map<std::string, size_t> by_path;
  for (size_t i = 0; i < files.size(); ++i) by_path[files[i].path] = i;
  for (const auto& [path, first_link] : links) {
    std::string holder = path;
    std::string target;
    for (int hops = 0; hops <= longest_chain && links.contains(holder); ++hops) {
      const Link& link = links.at(holder);
      holder = link.target;
      if (link.is_symbolic) target = holder;
    }
    const auto file = by_path.find(holder);
    Member member =
        file != by_path.end()
            ? files[file->second]
            : Member{.error = fmt::format("it links to {}, which is no file of the archive",
                                          quote(holder))};
    member.path = path;
    member.target = std::move(target);
    files.push_back(std::move(member));
  }
  std::ranges::stable_sort(files, {}, &Member::entry);
}

}  // namespace

bool is_archive(std::string_view start) {
  return is_zip(start) || is_tar_header(start);
}

Archive::Archive(std::function<InputStream()> reopen) : reopen_(std::move(reopen)) {}

Archive::~Archive() = default;

std::vector<Member> Archive::list(InputStream plain, uint64_t max_member_size) {
  std::vector<Member> files;
  std::map<std::string, Link> links;
  ArchiveReader reader(std::move(plain));
  while (const std::optional<ArchiveEntry> entry = reader.next()) {
    const std::string path = normal(entry->path);
    if (!entry->link.empty()) {
      links[path] = {normal(entry->is_hard_link ? fs::path(entry->link)
                                                : fs::path(path).parent_path() / entry->link),
                     !entry->is_hard_link};
    } else if (entry->is_file) {
      measure(reader, max_member_size,
              files.emplace_back(Member{.path = path, .entry = reader.entries_read()}));
    }
  }
  // A file that was appended again replaces its earlier copy, as it would on disk.
  std::map<std::string, size_t> latest;
  for (const Member& file : files) latest[file.path] = file.entry;
  std::erase_if(files, [&](const Member& file) { return latest[file.path] != file.entry; });
  resolve_links(files, links);
  return files;
}

Buffer Archive::extract(const Member& member) {
  if (!reader_) reader_ = std::make_unique<ArchiveReader>(reopen_());
  if (reader_->entries_read() != member.entry) {
    while (reader_->entries_read() < member.entry && reader_->next()) {
    }
    current_ = Buffer();
    current_.spare(member.size + ArchiveReader::piece_size);
    while (current_.size() <= member.size && reader_->read_more(current_)) {
    }
  }
  Digest digest;
  digest.add_bytes(current_.view());
  if (digest.hex() != member.digest) fail("the archive changed while it was read");

  Buffer bytes;
  if (--reservations_.at(member.entry) > 0) {
    bytes.append(current_.view());
  } else {
    reservations_.erase(member.entry);
    bytes = std::move(current_);
  }
  if (reservations_.empty()) reader_.reset();
  return bytes;
}

}  // namespace profmill::io
