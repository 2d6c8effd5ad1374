// Which members of an archive a job reads, and in what order, is known only once the archive has
// been read to its end. To decompress it just once, a merge guesses that nothing is unusual, and
// adds up the files as they come. The plan is made afterwards, and the sum is used only if it is
// the one that the plan asks for. These are the surprises that undo the guess:
//
// - An archive is damaged, so that none of its members may count.
// - A later entry replaces a file that has been added, or a link makes one count twice.
// - The files are not stored in the order of their paths, and are of a sort where that order can
//   change the result.
//
// The job then starts again, and lists its archives first.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/context.h"
#include "job/merge.h"

namespace profmill {

/// Whether the plan has archives, and the job no option that needs their members listed first.
bool can_stream(const Plan& plan);

class StreamedMerge {
 public:
  /// Reads all inputs of the plan, and tells the reader the members of each archive. Returns none
  /// after a surprise.
  static std::optional<StreamedMerge> run(const JobContext& context);

  /// Call once the plan has the members. Returns whether the sum is of exactly the plan's inputs.
  bool match(const Plan& plan);

  /// After a match, does what `merge` would have done, without reading anything.
  std::optional<Sum> finish(const JobContext& context, OutputTask& task) &&;

 private:
  /// What is remembered of an input.
  struct Arrival {
    size_t root = 0;
    std::string path;
    std::optional<size_t> entry;
    Origin origin;
    InputNotes notes;
    /// None for a bad input.
    std::optional<Kinds::AnyHeader> header;
  };
  class Streaming;
  class Replay;

  std::shared_ptr<NameTable> names_ = std::make_shared<NameTable>();
  std::vector<std::unique_ptr<Arrival>> arrivals_;
  std::vector<std::string> sources_;
  AnyProfile sum_;
  bool order_may_matter_ = false;
  /// For each input of the plan's output; null for one that the plan knows to be bad.
  std::vector<Arrival*> matches_;
};

}  // namespace profmill
