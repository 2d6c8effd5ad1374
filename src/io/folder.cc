#include "io/folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "io/file.h"
#include "util/strings.h"

namespace profmill::io {
namespace {

namespace fs = std::filesystem;

class Walk {
 public:
  explicit Walk(const std::string& except) : except_(identity_of(except)) {}

  std::vector<FoundFile> run(const fs::path& root) {
    visit(root, {});
    std::ranges::sort(files_, {}, &FoundFile::path);
    return std::move(files_);
  }

 private:
  void visit(const fs::path& path, const fs::path& relative) {
    FoundFile file{.path = path, .relative_path = relative.empty() ? path.filename() : relative};
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      file.error = "cannot open it: " + system_error_text();
      file.unlisted = relative.empty();
    } else if (S_ISDIR(status.st_mode)) {
      file.error = visit_folder(path, relative, {status.st_dev, status.st_ino});
      if (file.error.empty()) return;
      file.unlisted = true;
    } else if (S_ISREG(status.st_mode)) {
      file.size = static_cast<uint64_t>(status.st_size);
      file.identity = {status.st_dev, status.st_ino};
    } else if (relative.empty()) {
      file.is_pipe = true;
    } else {
      // Nobody may be writing to a pipe that merely lies in a folder, and opening it would hang.
      file.error = "it is not a regular file";
    }
    files_.push_back(std::move(file));
  }

  /// Returns what went wrong, if anything.
  std::string visit_folder(const fs::path& path, const fs::path& relative, FileIdentity identity) {
    if (identity == except_ && !relative.empty()) return "";
    if (std::ranges::count(ancestors_, identity) > 0) return "symbolic links form a loop here";
    ancestors_.push_back(identity);
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
      const fs::path name = entry->path().filename();
      if (!is_bookkeeping(name.native())) visit(entry->path(), relative / name);
    }
    ancestors_.pop_back();
    return error ? "cannot list it: " + error.message() : "";
  }

  std::vector<FoundFile> files_;
  std::vector<FileIdentity> ancestors_;
  std::optional<FileIdentity> except_;
};

}  // namespace

bool is_bookkeeping(std::string_view relative_path) {
  while (!relative_path.empty()) {
    const std::string_view name = take_until(relative_path, "/");
    if (name.starts_with(".profmill") || name.starts_with("._") || name == ".DS_Store") return true;
  }
  return false;
}

std::vector<FoundFile> find_files(const std::string& path, const std::string& except) {
  if (path == standard_stream) return {{.path = path, .relative_path = path, .is_pipe = true}};
  return Walk(except).run(path);
}

}  // namespace profmill::io
