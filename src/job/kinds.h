// The table of the kinds of profile.
#pragma once

#include <tuple>
#include <variant>

#include <boost/mp11/algorithm.hpp>

#include "gcda/kind.h"
#include "instr/kind.h"
#include "sample/kind.h"

namespace profmill {

template <IsKind... Kind>
struct KindTable {
  static constexpr size_t size = sizeof...(Kind);
  static constexpr std::array descriptions = {Kind::description...};
  template <size_t Index>
  using At = std::tuple_element_t<Index, std::tuple<Kind...>>;

  using AnyProfile = std::variant<typename Kind::Profile...>;
  using AnyLoaded = std::variant<typename Kind::Accumulator::Loaded...>;
  using AnyHeader = std::variant<typename Kind::Accumulator::Header...>;

  struct Accumulators : std::tuple<typename Kind::Accumulator...> {
    explicit Accumulators(const AccumulatorSetup& setup)
        : std::tuple<typename Kind::Accumulator...>((static_cast<void>(Kind::id), setup)...) {}
  };

  static_assert(std::ranges::equal(std::array{static_cast<size_t>(Kind::id)...},
                                   std::views::iota(size_t{0}, size)));
};

/// In the order of `ProfileKind`. Later kinds are asked first whether they recognise a file.
using Kinds = KindTable<sample::Kind, instr::Kind, gcda::Kind>;

static_assert(HasNames<sample::Profile> && HasNames<instr::Profile>);

using AnyProfile = Kinds::AnyProfile;

template <class Profile>
using KindOf = Kinds::At<boost::mp11::mp_find<AnyProfile, Profile>::value>;

/// Calls `visit` with the kind's index in the table, as a compile-time constant.
template <class Visit>
decltype(auto) with_kind(ProfileKind kind, Visit&& visit) {
  return boost::mp11::mp_with_index<Kinds::size>(static_cast<size_t>(kind),
                                                 std::forward<Visit>(visit));
}

/// For any of the table's variants.
template <class... Alternatives>
ProfileKind kind_of(const std::variant<Alternatives...>& any) {
  return static_cast<ProfileKind>(any.index());
}

inline std::string_view describe(ProfileKind kind) {
  return Kinds::descriptions.at(static_cast<size_t>(kind));
}

/// Throws UsageError if the job has an option that means nothing for this kind of profile. `check`
/// calls it if the job states the kind; otherwise the inputs must be read first.
void check_applies(const Job& job, ProfileKind kind);

}  // namespace profmill
