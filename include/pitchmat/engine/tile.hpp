#pragma once

#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/engine/tuning.hpp"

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
template <int N, int Count>
PITCHMAT_HD Places<Count> body_places(const Plan& plan, std::uint64_t thread) {
  const Share share = plan.body.share<Count>(thread);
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
template <int N, int Count>
PITCHMAT_HD Places<Count> edge_places(const Plan& plan, std::uint64_t thread) {
  const Share share = plan.edges.share<Count>(thread);
  Places<Count> places{share.y, {}, {}};
  PITCHMAT_UNROLL
  for (std::uint32_t j = 0; j < Count; ++j) {
    places.real[j] = j * share.stride < share.left;
    const std::uint32_t item = share.first + (places.real[j] ? j * share.stride : 0);
    places.x[j] = item + (item < plan.begin(share.y) ? 0 : std::int64_t{plan.body.items} * N);
  }
  return places;
}

/// The body of the one element-wise kernel: a thread loads all of its packs, then computes and
/// stores each.
template <class Reader, class Writer>
struct MapTile {
  static constexpr int pack = least(Reader::longest_pack, Writer::longest_pack);
  static constexpr int packs_per_thread =
      tuning::packs_per_thread(pack * (Reader::unit_bytes + Writer::unit_bytes));

  Plan plan;
  Reader reader;
  Writer writer;

  PITCHMAT_HD void operator()(std::uint32_t block, std::uint32_t thread) const {
    const bool edge = block < plan.edge_blocks;
    const std::uint64_t index =
        (std::uint64_t{edge ? block : block - plan.edge_blocks} * tuning::threads_per_block) +
        thread;
    if (edge) {
      run<1, Access::narrow>(edge_places<pack, tuning::edge_units_per_thread>(plan, index));
    } else {
      run<pack, Access::aligned>(body_places<pack, packs_per_thread>(plan, index));
    }
  }

 private:
  template <int N, int Count>
  struct Loaded {
    FetchedBy<Reader, N> sources[Count];
    FetchedBy<Writer, N> destination[Count];
  };

  template <int N, Access How, int Count>
  [[nodiscard]] PITCHMAT_HD Loaded<N, Count> load(const Places<Count>& places) const {
    Loaded<N, Count> loaded{};
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      loaded.sources[j] = reader.template fetch<N, How>(places.y, places.x[j]);
      loaded.destination[j] = writer.template fetch<N, How>(places.y, places.x[j]);
    }
    return loaded;
  }

  template <int N, Access How, int Count>
  PITCHMAT_HD void run(const Places<Count>& places) const {
    if (!places.real[0]) {
      return;
    }
    constexpr Access otherwise = How == Access::aligned ? Access::shifted : How;
    const Loaded<N, Count> loaded =
        How == Access::aligned && plan.shifted ? load<N, otherwise>(places) : load<N, How>(places);
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      const auto values = compute<N>(loaded.sources[j]);
      if (places.real[j]) {
        writer.template store<N, How>(places.y, places.x[j], loaded.destination[j], values);
      }
    }
  }

  template <int N>
  [[nodiscard]] PITCHMAT_HD auto compute(const FetchedBy<Reader, N>& fetched) const {
    using Value = typename Writer::Value;
    Pack<Value, N * Writer::channels> values{};
    PITCHMAT_UNROLL
    for (int i = 0; i < N; ++i) {
      const auto unit = reader.template at<N>(fetched, i);
      PITCHMAT_UNROLL
      for (int c = 0; c < Writer::channels; ++c) {
        values.set((i * Writer::channels) + c, saturate_cast<Value>(channel_of(unit, c)));
      }
    }
    return values;
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
