#include "job/output_files.h"

#include "io/codec.h"

namespace profmill {

void PendingOutput::commit() {
  profile.commit();
  if (imports) imports->commit();
}

void encode(const AnyProfile& profile, const Destination& to, io::Sink& sink) {
  io::CompressingSink compressed(to.codec, sink);
  std::visit([&](const auto& of_kind) { write_profile(of_kind, to.target, compressed); }, profile);
  compressed.finish();
}

std::unique_ptr<PendingOutput> write_output(const AnyProfile& profile, const Destination& to) {
  const auto finish = [&](io::OutputFile& file) {
    if (to.is_marked) file.mark_as_output();
    file.finish();
  };
  auto files = std::make_unique<PendingOutput>(to.path);
  encode(profile, to, files->profile);
  finish(files->profile);
  if (to.target.format != Format::gcov || !files->profile.is_regular()) return files;

  // An old list of imports must not outlive the modules that it came from.
  const auto text = std::visit([](const auto& of_kind) { return imports_of(of_kind); }, profile);
  if (text || io::exists(imports_path(to.path))) {
    io::OutputFile& imports = files->imports.emplace(imports_path(to.path));
    imports.write(text.value_or(""));
    finish(imports);
  }
  return files;
}

uint64_t output_size(AnyProfile profile, const Destination& to) {
  Warnings ignored;
  std::visit([&](auto& of_kind) { fit_to_format(of_kind, to.target, ignored); }, profile);
  io::CountingSink sink;
  encode(profile, to, sink);
  return sink.size();
}

}  // namespace profmill
