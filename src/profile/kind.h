// What a kind of profile must supply. The code under job/ and inspect/ knows a kind only through
// the concept at the end of this file. docs/architecture.md says how to add one.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_stream.h"
#include "io/output_folder.h"
#include "io/sink.h"
#include "ledger/shares.h"
#include "names/name_uses.h"
#include "profile/accumulating.h"
#include "profile/pass.h"
#include "profmill/profile.h"

namespace profmill {

// A kind overloads these only if it differs.

/// Whether adding up two functions of one name can drop counts.
template <class Profile>
bool may_conflict(const Profile& /*profile*/) {
  return true;
}

/// Whether an input had only the hashes of its functions' names.
template <class Profile>
bool has_hashed_input(const Profile& /*profile*/) {
  return false;
}

/// Makes functions of what recordings have given.
template <class Profile>
void generate_functions(Profile& /*profile*/, const GenerationContext& /*context*/) {}

/// Whether a profile without functions would still be of use.
template <class Profile>
bool has_data_beside_functions(const Profile& /*profile*/) {
  return false;
}

/// If some names are hashes and some are not, makes them all hashes.
template <class Profile>
void unify_names(Profile& /*profile*/, Warnings& /*warnings*/) {}

/// The names of all functions in the binary; null if the kind has no such list.
template <class Profile>
std::vector<NameId>* symbol_list(Profile& /*profile*/) {
  return nullptr;
}

/// How the target format changes the name of a function; empty if it does not.
template <class Profile>
std::function<std::string(std::string_view)> spelling_in(const Profile& /*profile*/,
                                                         const Target& /*target*/) {
  return {};
}

/// The text of the `.imports` file that goes with the fitted profile, if it has one.
template <class Profile>
std::optional<std::string> imports_of(const Profile& /*profile*/) {
  return std::nullopt;
}

/// The functions are free ones in the kind's namespace, and its headers give their contracts.
template <class Profile, class Function = decltype(Profile::functions)::value_type>
concept IsModel = requires(Profile profile, Function function, const NameTable& names) {
  { profile.names } -> std::convertible_to<std::shared_ptr<NameTable>>;
  { profile.properties.format } -> std::convertible_to<std::optional<Format>>;
  { function.account } -> std::convertible_to<Account>;

  { measure_of(function) } -> std::same_as<Measure>;
  { size_estimate(function) } -> std::same_as<uint64_t>;
  { label_of(function, names) } -> std::same_as<Label>;
  { is_hotter(function, function, names) } -> std::same_as<bool>;
  scale_counts(function, Scale());
  sort_hottest_first(profile);
  join_repeats(profile);
  check_valid(profile);
};

/// A kind without these cannot be redacted or renamed, and must refuse the options for that.
template <class Profile>
concept HasNames = requires(Profile profile, std::function<NameId(NameId)> new_name,
                            std::function<bool(NameId)> is_unwanted) {
  { used_names(profile) } -> std::same_as<std::vector<NameId>>;
  { respell(profile, std::vector<NameId>()) } -> std::same_as<Renamed>;
  { list_names(profile) } -> std::same_as<std::vector<NameUse>>;
  rename(profile, new_name);
  replace_all_names(profile, new_name);
  remove_names(profile, is_unwanted);
};

template <class Profile>
concept IsFile = requires(const Profile& profile, const Target& target, io::Sink& sink) {
  write_profile(profile, target, sink);
};

template <class Profile>
concept IsFolder =
    requires(const Profile& profile, io::OutputFolder& folder) { write_folder(profile, folder); };

template <class Kind, class Profile = Kind::Profile>
concept IsKind = IsModel<Profile> && (IsFile<Profile> || IsFolder<Profile>) &&
                 IsAccumulator<typename Kind::Accumulator, Profile> &&
                 requires(Profile profile, const Job& job, const Target& target, io::Sink& sink,
                          Warnings& warnings) {
                   { Kind::id } -> std::convertible_to<ProfileKind>;
                   // Such as "a sample profile".
                   { Kind::description } -> std::convertible_to<std::string_view>;

                   // From its table of formats. The suffix is empty for a format that it cannot be
                   // written in.
                   { Kind::recognises(std::string_view()) } -> std::same_as<bool>;
                   { Kind::suffix_of(Format()) } -> std::same_as<std::string_view>;
                   fit_to_format(profile, target, warnings);

                   // Its table of passes, and the job's other options that need this kind.
                   { Kind::passes() } -> std::same_as<std::span<const Pass<Profile>>>;
                   { Kind::options_in(job) } -> std::same_as<std::vector<OptionUse>>;

                   {
                     public_view(profile.functions.front(), *profile.names)
                   } -> std::same_as<FunctionView>;
                   { difference_of(profile, profile, DiffOptions()) } -> std::same_as<Difference>;
                   { similarity_for_gate(profile, profile) } -> std::same_as<double>;
                   show(std::move(profile), Codec(), ShowOptions(), sink, warnings);
                 };

}  // namespace profmill
