#include "elf/binaries.h"

#include <filesystem>

#include <tbb/collaborative_call_once.h>

#include "elf/file.h"
#include "io/file_digest.h"
#include "io/folder.h"
#include "util/digest.h"
#include "util/fail.h"
#include "util/parallel.h"

namespace profmill::elf {
namespace {

bool is_folder(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_directory(path, missing);
}

std::vector<io::FoundFile> files_in(const std::string& folder) {
  io::PlaceFinder places;
  return io::find_files(folder, places.find(folder), places).files;
}

bool is_elf(const io::FoundFile& file) {
  return file.error.empty() && !file.is_pipe &&
         io::open_file(file.path).peek(SELFMAG).starts_with(ELFMAG);
}

}  // namespace

struct Binary::Memory {
  /// Threads that have to wait help with the loops of the one that reads.
  tbb::collaborative_once_flag is_read;
  std::shared_ptr<const void> facts;
  std::exception_ptr error;
};

Binary::Binary(std::string path) : path_(std::move(path)), build_id_(File(path_).build_id()) {}

Binary::~Binary() = default;

const void* Binary::remembered(std::type_index type,
                               const std::function<std::shared_ptr<const void>()>& read) const {
  std::unique_lock lock(mutex_);
  std::unique_ptr<Memory>& memory = memories_[type];
  if (!memory) memory = std::make_unique<Memory>();
  lock.unlock();
  tbb::collaborative_call_once(memory->is_read, [&] {
    try {
      memory->facts = read();
    } catch (const Error&) {
      memory->error = std::current_exception();
    }
  });
  if (memory->error) std::rethrow_exception(memory->error);
  return memory->facts.get();
}

Binaries::Binaries(const Reading& reading) : debug_folders_(reading.debug_folders) {
  for (const std::string& path : reading.correlated_binaries) {
    if (!is_folder(path)) {
      named_.emplace_back(path);
      continue;
    }
    for (const io::FoundFile& file : files_in(path)) {
      try {
        if (is_elf(file)) named_.emplace_back(file.path);
      } catch (const Error&) {
        continue;  // an input that needs this file will say that it has no binary
      }
    }
  }
  for (const std::string& folder : debug_folders_) {
    if (!is_folder(folder)) fail("{}: --debug-file-directory needs a folder", folder);
  }
}

std::vector<const Binary*> Binaries::debug_files(const std::string& build_id) const {
  std::vector<const Binary*> found;
  const std::scoped_lock lock(mutex_);
  for (const std::string& folder : debug_folders_) {
    const std::string path = debug_file_path(folder, build_id);
    if (debug_files_.contains(path) || io::exists(path))
      found.push_back(&debug_files_.try_emplace(path, path).first->second);
  }
  return found;
}

std::string Binaries::digest() const {
  if (named_.empty() && debug_folders_.empty()) return "";
  std::vector<std::string> contents(named_.size());
  for_each_index(contents.size(), 1,
                 [&](size_t i) { contents[i] = io::digest_of_file(named_[i].path()); });
  Digest digest;
  digest.add(contents);
  // Such a folder may hold a whole system, and the name of each file is a digest already.
  for (const std::string& folder : debug_folders_) {
    for (const io::FoundFile& file : files_in(io::join_path(folder, ".build-id")))
      digest.add(file.relative_path, file.size);
  }
  return digest.hex();
}

}  // namespace profmill::elf
