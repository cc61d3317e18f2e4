#pragma once

#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/engine/plan.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Where one thread's `Count` packs lie.
template <int Count>
struct Places {
  int y;
  std::int64_t x[Count];
  bool real[Count];  ///< A pack past the row's end repeats the first, so loads need no branch.
};

/// The places of a thread of the body, whose packs have `N` units.
template <int N, int Count, bool DownColumns>
PITCHMAT_HD Places<Count> body_places(const Plan& plan, std::uint64_t thread) {
  const Share share = plan.body.share<Count, DownColumns>(thread);
  const std::int64_t first = plan.begin(share.y) + (std::int64_t{share.first} * N);
  Places<Count> places{share.y, {}, {}};
  PITCHMAT_UNROLL
  for (std::uint32_t j = 0; j < Count; ++j) {
    places.real[j] = j * share.stride < share.left;
    places.x[j] = first + (places.real[j] ? j * share.stride * N : 0);
  }
  return places;
}

/// The places of a thread of the edges, round a body of `N`-unit packs.
template <int N, int Count, bool DownColumns>
PITCHMAT_HD Places<Count> edge_places(const Plan& plan, std::uint64_t thread) {
  const Share share = plan.edges.share<Count, DownColumns>(thread);
  Places<Count> places{share.y, {}, {}};
  PITCHMAT_UNROLL
  for (std::uint32_t j = 0; j < Count; ++j) {
    places.real[j] = j * share.stride < share.left;
    const std::uint32_t item = share.first + (places.real[j] ? j * share.stride : 0);
    // Chosen in 32 bits: see scripts/check_sass.py for what ptxas can do to a 64-bit choice of
    // zero.
    const std::uint32_t packs_before = plan.body.items & (item < plan.begin(share.y) ? 0 : ~0U);
    places.x[j] = item + (std::int64_t{packs_before} * N);
  }
  return places;
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
