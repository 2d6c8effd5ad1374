#include "runtime/resume_state.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "io/input_file.h"
#include "io/output_file.h"
#include "io/temporary_file.h"
#include "runtime/stored.h"
#include "util/byte_cursor.h"
#include "util/digest.h"
#include "util/strings.h"

namespace profmill {
namespace {

constexpr std::string_view state_folder = ".profmill";
constexpr std::string_view magic = "profmill resume state ";
constexpr uint64_t format_version = 1;

std::string checksum_of(std::string_view bytes) {
  Digest digest;
  digest.add_bytes(bytes);
  return digest.hex();
}

}  // namespace

ResumeState::ResumeState(const Batch& batch, const std::string& suffix, bool read_only,
                         std::vector<std::string>& warnings)
    : force_(batch.force),
      folder_(batch.folder),
      journal_path_(folder_ / state_folder / ("state" + suffix)) {
  if (!read_only) lock(suffix);
  const bool whole = read(warnings);
  if (read_only) return;
  io::remove_abandoned_temporaries(folder_);
  if (!whole) rewrite();
  journal_ = io::Descriptor(open(journal_path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (journal_.get() < 0) fail("{}: cannot open it: {}", journal_path_, io::system_error_text());
}

void ResumeState::lock(const std::string& suffix) {
  const std::string path = folder_ / state_folder / ("lock" + suffix);
  io::create_parent_folders(path);
  lock_ = io::Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE));
  if (lock_.get() < 0) fail("{}: cannot create it: {}", path, io::system_error_text());
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("{}: another batch is writing to this folder", folder_.native());
  }
}

bool ResumeState::read(std::vector<std::string>& warnings) {
  if (!io::identity_of(journal_path_)) return false;
  const Buffer bytes = io::read_file(journal_path_);
  std::string_view rest = bytes.view();
  const std::optional<uint64_t> version =
      consume(rest, magic) ? parse_number(take_until(rest, "\n")) : std::nullopt;
  if (version > format_version && !force_) {
    fail("{}: a newer profmill wrote this state, in version {}; --force starts afresh",
         journal_path_, version.value_or(0));
  }
  if (version != format_version) {
    if (!force_)
      warnings.push_back(
          fmt::format("{} is damaged, so every output is made again", journal_path_));
    return false;
  }
  try {
    for (ByteCursor in(rest); !in.at_end();) {
      const std::string_view body = in.string("a record");
      if (in.string("a checksum") != checksum_of(body)) return false;
      ByteCursor fields(body);
      Record& record = records_[std::string(fields.string("a name"))];
      for (std::string* field :
           {&record.file, &record.content, &record.fingerprint, &record.ledger})
        *field = fields.string("a record");
    }
  } catch (const Error&) {
    return false;  // a kill cut the last record short
  }
  return true;
}

std::string ResumeState::encode(const std::string& name, const Record& record) {
  Buffer body;
  for (const std::string* field :
       {&name, &record.file, &record.content, &record.fingerprint, &record.ledger})
    body.append_string(*field);
  Buffer out;
  out.append_string(body.view());
  out.append_string(checksum_of(body.view()));
  return std::string(out.view());
}

/// A gcov file's list of imports is part of it.
std::string ResumeState::content_of(const std::string& file) const {
  const std::string path = folder_ / file;
  const std::string imports = path + ".imports";
  return io::digest_of_file(path).value_or("") +
         (io::identity_of(imports) ? io::digest_of_file(imports).value_or("") : "");
}

std::optional<Ledger> ResumeState::find(const std::string& name,
                                        const std::string& fingerprint) const {
  const auto found = records_.find(name);
  if (force_ || found == records_.end()) return std::nullopt;
  const Record& record = found->second;
  if (record.fingerprint != fingerprint || record.content != content_of(record.file))
    return std::nullopt;
  Ledger ledger = restore_ledger(record.ledger);
  ledger.output = folder_ / record.file;
  return ledger;
}

void ResumeState::add(const std::string& name, const std::string& fingerprint,
                      const Ledger& ledger) {
  Ledger portable = ledger;
  const std::string file =
      std::filesystem::path(std::exchange(portable.output, {})).lexically_relative(folder_);
  Record record{file, content_of(file), fingerprint, store_ledger(portable)};
  const std::string bytes = encode(name, record);
  const std::scoped_lock lock(mutex_);
  // If the disk is full, `compact` says so; until then the outputs matter more than their records.
  io::write_all(journal_, bytes);
  records_[name] = std::move(record);
  appended_ = true;
}

void ResumeState::compact() {
  if (appended_) rewrite();
}

void ResumeState::rewrite() {
  std::string bytes = fmt::format("{}{}\n", magic, format_version);
  for (const auto& [name, record] : records_) bytes += encode(name, record);
  io::OutputFile file(journal_path_);
  file.write(bytes);
  file.commit();
}

}  // namespace profmill
