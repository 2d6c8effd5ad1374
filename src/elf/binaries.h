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

#include "profmill/job.h"

namespace profmill::elf {

/// Thread-safe.
class Binary {
 public:
  /// Throws Error, which names the path, unless it is an ELF file.
  explicit Binary(std::string path);
  ~Binary();

  const std::string& path() const { return path_; }
  /// Empty if it has none.
  const std::string& build_id() const { return build_id_; }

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
  std::string build_id_;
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

  /// Those that the folders of debug files have under this build id.
  std::vector<const Binary*> debug_files(const std::string& build_id) const;

  /// Changes whenever a result that depends on these files could. Empty if there are none.
  std::string digest() const;

 private:
  std::deque<Binary> named_;
  std::vector<std::string> debug_folders_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Binary> debug_files_;
};

}  // namespace profmill::elf
