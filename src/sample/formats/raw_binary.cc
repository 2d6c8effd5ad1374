#include "sample/formats/binary_decoder.h"
#include "sample/formats/binary_encoder.h"
#include "sample/formats/binary_layout.h"
#include "sample/formats/formats.h"

namespace profmill::sample {

void read_raw_binary(std::string_view bytes, Profile& profile) {
  ByteCursor in(bytes);
  profile.properties.binary_version = binary::read_preamble(in);
  const uint64_t stated = binary::read_summary(in);
  const binary::Tables tables{.names = binary::read_names(in, *profile.names)};
  for (binary::Decoder decoder(in, tables, *profile.names); !in.at_end();) {
    profile.functions.push_back(decoder.read_function());
  }
  // The format has no end mark, so only the summary shows a cut between two functions.
  if (profile.functions.size() < stated) {
    in.reject("the file ends after {} of its {} functions: it is cut short",
              profile.functions.size(), stated);
  }
}

void write_raw_binary(const Profile& profile, io::Sink& sink) {
  const binary::Encoder encoder(profile, /*can_hold_vtables=*/false);
  Buffer header;
  header.append(binary::raw_magic);
  header.append_uleb(binary::version);
  binary::write_summary(encoder.summary(), header);
  header.append_uleb(encoder.names().size());
  // The header is known already, but this way a pipe gets nothing of a profile that is refused.
  sink.write_header_last(header.size(), [&](io::Sink& body) {
    binary::write_strings(encoder.names(), *profile.names, body);
    encoder.write_functions(binary::pointers_to(profile.functions), body);
    return std::move(header);
  });
}

}  // namespace profmill::sample
