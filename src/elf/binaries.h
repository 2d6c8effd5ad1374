// The programs and libraries that a job names. Thousands of inputs may need the same facts about
// one of them, so each is read once, by the first thread that asks.
#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <typeindex>
#include <vector>

#include "elf/program.h"
#include "profmill/job.h"

namespace profmill::elf {

/// Thread-safe.
class Binary {
 public:
  /// Throws Error, which names the path, unless it is an ELF file.
  explicit Binary(std::string path, std::string name_in_folder = {});
  ~Binary();

  const std::string& path() const { return path_; }
  /// Empty if it has none.
  const std::string& build_id() const { return build_id_; }

  /// It is neither a separate debug file nor an object file.
  bool can_run() const { return can_run_; }
  /// Whether it was found in a folder, and not named itself.
  bool is_in_folder() const { return !name_in_folder_.empty(); }
  /// Its path within that folder, or else the last part of its path.
  std::string name() const;

  /// What `read()` returns, or throws, the first time that such facts are asked for.
  template <class Read, class Facts = std::invoke_result_t<Read>>
  const Facts& facts(const Read& read) const {
    return *static_cast<const Facts*>(
        remembered(typeid(Facts), [&] { return std::shared_ptr<const Facts>(new Facts(read())); }));
  }

 private:
  struct Memory;

  const void* remembered(std::type_index type,
                         const std::function<std::shared_ptr<const void>()>& read) const;

  std::string path_;
  std::string name_in_folder_;
  std::string build_id_;
  bool can_run_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::type_index, std::unique_ptr<Memory>> memories_;
};

/// Thread-safe.
class Binaries {
 public:
  /// Throws Error if a file or folder that the options name cannot be read.
  explicit Binaries(const Reading& reading);

  /// The files that the options name, and the ELF files within the folders that they name.
  const std::deque<Binary>& named() const { return named_; }

  /// Those of them that can run, each build once.
  std::span<const Binary* const> profiled() const { return profiled_; }

  /// Throws Error, which names the file, if it cannot be read.
  const Program& program_of(const Binary& binary) const;

  /// Those that the folders of debug files have under this build id.
  std::vector<const Binary*> debug_files(const std::string& build_id) const;

  /// Changes whenever a result that depends on these files could. Empty if there are none.
  std::string digest() const;

 private:
  void add(const std::string& path);
  void choose_profiled();

  std::deque<Binary> named_;
  std::vector<const Binary*> profiled_;
  std::vector<std::string> debug_folders_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Binary> debug_files_;
};

}  // namespace profmill::elf
