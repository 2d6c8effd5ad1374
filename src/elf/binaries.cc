#include "elf/binaries.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <tbb/collaborative_call_once.h>

#include "elf/debug_files.h"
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

Binary::Binary(std::string path, std::string name_in_folder)
    : path_(std::move(path)), name_in_folder_(std::move(name_in_folder)) {
  const File file(path_);
  build_id_ = file.build_id();
  can_run_ =
      file.has_code() && (!file.is_relocatable() || !is_in_folder() || path_.ends_with(".ko"));
}

std::string Binary::name() const {
  return is_in_folder() ? name_in_folder_ : std::string(io::split_path(path_).second);
}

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
  for (const std::string& path : reading.profiled_binaries) add(path);
  if (!reading.profiled_binaries.empty()) choose_profiled();
  for (const std::string& path : reading.correlated_binaries) add(path);
  for (const std::string& folder : debug_folders_) {
    if (!is_folder(folder)) fail("{}: --debug-file-directory needs a folder", folder);
  }
}

void Binaries::add(const std::string& path) {
  if (!is_folder(path)) return static_cast<void>(named_.emplace_back(path));
  // A library goes by its own name rather than by that of a link to it.
  std::vector<io::FoundFile> files = files_in(path);
  std::ranges::stable_sort(files, {}, &io::FoundFile::is_behind_link);
  for (const io::FoundFile& file : files) {
    try {
      if (is_elf(file)) named_.emplace_back(file.path, file.relative_path);
    } catch (const Error&) {
      continue;  // an input that needs this file will say that it has no binary
    }
  }
}

void Binaries::choose_profiled() {
  std::set<std::string> builds;
  for (const Binary& binary : named_) {
    std::error_code missing;
    const std::string build = binary.build_id().empty()
                                  ? std::filesystem::canonical(binary.path(), missing).native()
                                  : binary.build_id();
    if (binary.can_run() && builds.insert(build).second) profiled_.push_back(&binary);
  }
  for (const Binary& binary : named_) {
    if (!binary.is_in_folder() && !binary.can_run() && !builds.contains(binary.build_id()))
      fail("{} has no code; give the binary itself too, and not just its debug file",
           binary.path());
  }
  if (profiled_.empty())
    fail("--profiled-binary names only folders without any program or library");
}

const Program& Binaries::program_of(const Binary& binary) const {
  return binary.facts([&] {
    File file(binary.path());
    if (file.has_dwarf()) return Program(std::move(file), "");
    for (const Binary& other : named_) {
      if (!binary.build_id().empty() && other.build_id() == binary.build_id() &&
          File(other.path()).has_dwarf())
        return Program(std::move(file), other.path());
    }
    std::vector<std::string> folders = debug_folders_;
    folders.emplace_back(system_debug_folder);
    std::string debug_path = find_debug_file(file, folders);
    return Program(std::move(file), std::move(debug_path));
  });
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
