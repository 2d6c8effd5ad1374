#include "job/output_files.h"

#include <optional>

#include "io/codec.h"
#include "job/output_archive.h"
#include "util/digest.h"
#include "util/fail.h"

namespace profmill {
namespace {

std::optional<std::string> imports_text(const AnyProfile& profile, const Destination& to) {
  if (to.target.format != Format::gcov) return std::nullopt;
  return std::visit([](const auto& of_kind) { return imports_of(of_kind); }, profile);
}

class PendingFiles : public PendingOutput {
 public:
  PendingFiles(const AnyProfile& profile, const Destination& to) : profile_(to.path) {
    const auto finish = [&](io::OutputFile& file) {
      if (to.is_marked) file.mark_as_output();
      file.finish();
    };
    encode(profile, to, profile_);
    finish(profile_);
    if (to.target.format != Format::gcov || !profile_.is_regular()) return;

    // An old list of imports must not outlive the modules that it came from.
    const std::optional<std::string> text = imports_text(profile, to);
    if (!text && !io::exists(imports_path(to.path))) return;
    io::OutputFile& imports = imports_.emplace(imports_path(to.path));
    imports.write(text.value_or(""));
    finish(imports);
  }

  std::string profile_digest() const override {
    return profile_.is_regular() ? profile_.digest() : "";
  }
  std::string imports_digest() const override {
    return imports_ && imports_->is_regular() ? imports_->digest() : "";
  }

  void commit() override {
    profile_.commit();
    if (imports_) imports_->commit();
  }

 private:
  io::OutputFile profile_;
  std::optional<io::OutputFile> imports_;
};

class PendingFolder : public PendingOutput {
 public:
  PendingFolder(const gcda::Profile& profile, const Destination& to)
      : folder_(to.path, to.is_marked) {
    write_folder(profile, folder_);
  }

  std::string profile_digest() const override { return folder_.digest(); }
  std::string imports_digest() const override { return ""; }
  void commit() override { folder_.commit(); }

 private:
  io::OutputFolder folder_;
};

class PendingMembers : public PendingOutput {
 public:
  PendingMembers(const AnyProfile& profile, const Destination& to, OutputArchive& archive)
      : archive_(archive), path_(to.path), imports_(imports_text(profile, to)) {
    encode(profile, to, profile_);
  }

  std::string profile_digest() const override { return digest_of_bytes(profile_.bytes.view()); }
  std::string imports_digest() const override { return imports_ ? digest_of_bytes(*imports_) : ""; }

  void commit() override {
    archive_.add(path_, profile_.bytes.view());
    if (imports_) archive_.add(imports_path(path_), *imports_);
  }

 private:
  OutputArchive& archive_;
  std::string path_;
  io::BufferSink profile_;
  std::optional<std::string> imports_;
};

}  // namespace

void encode(const AnyProfile& profile, const Destination& to, io::Sink& sink) {
  io::CompressingSink compressed(to.codec, sink);
  std::visit(
      [&]<class Profile>(const Profile& of_kind) {
        if constexpr (IsFile<Profile>) {
          write_profile(of_kind, to.target, compressed);
        } else {
          fail<UsageError>("{} cannot be written as one file", KindOf<Profile>::description);
        }
      },
      profile);
  compressed.finish();
}

std::unique_ptr<PendingOutput> write_output(const AnyProfile& profile, const Destination& to) {
  if (const auto* const folder = std::get_if<gcda::Profile>(&profile))
    return std::make_unique<PendingFolder>(*folder, to);
  return std::make_unique<PendingFiles>(profile, to);
}

std::unique_ptr<PendingOutput> write_output(const AnyProfile& profile, const Destination& to,
                                            OutputArchive& archive) {
  return std::make_unique<PendingMembers>(profile, to, archive);
}

uint64_t output_size(AnyProfile profile, const Destination& to) {
  Warnings ignored;
  std::visit([&](auto& of_kind) { fit_to_format(of_kind, to.target, ignored); }, profile);
  io::CountingSink sink;
  encode(profile, to, sink);
  return sink.size();
}

}  // namespace profmill
