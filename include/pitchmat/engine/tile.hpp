#pragma once

#include <cstdint>
#include <type_traits>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/places.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/engine/writers.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The body of the one element-wise kernel: a thread loads all of its packs, then computes and
/// stores each.
template <class Reader, class Writer>
struct MapTile {
  static constexpr unsigned walk = Reader::walk | Writer::walk;
  static constexpr bool down_columns = (walk & walks::down_columns) != 0;
  static constexpr int pack = least(Reader::longest_pack, Writer::longest_pack);
  static constexpr int packs_per_thread =
      tuning::packs_per_thread(pack * Reader::unit_bytes, pack* Writer::unit_bytes,
                               !std::is_same_v<PreparedBy<Writer, 1>, Nothing>);
  static constexpr Shape shape{pack, packs_per_thread, down_columns};

  Plan plan;
  Reader reader;
  Writer writer;

  PITCHMAT_HD void operator()(std::uint32_t block, std::uint32_t thread) const {
    const std::uint32_t edges = plan.edge_blocks_before(block);
    const bool edge = plan.edge_blocks_before(block + 1) != edges;
    const std::uint64_t index =
        (std::uint64_t{edge ? edges : block - edges} * tuning::threads_per_block) + thread;
    if (edge) {
      run<1, Access::narrow>(
          edge_places<pack, tuning::edge_units_per_thread, down_columns>(plan, index));
    } else {
      run<pack, Access::aligned>(body_places<pack, packs_per_thread, down_columns>(plan, index));
    }
  }

 private:
  template <int N, int Count>
  struct Loaded {
    FetchedBy<Reader, N> sources[Count];
    PreparedBy<Writer, N> prepared[Count];
  };

  template <int N, Access How, int Count>
  [[nodiscard]] PITCHMAT_HD Loaded<N, Count> load(const Places<Count>& places) const {
    if constexpr (How == Access::aligned && (walk & walks::in_packs) != 0) {
      if (plan.shifted) {
        return load<N, Access::shifted>(places);
      }
    }
    constexpr bool mask_first =
        How != Access::narrow && (walk & walks::mask_first) != 0 && Reader::unit_bytes != 0;
    Loaded<N, Count> loaded{};
    FetchedBy<Writer, N> masks[Count];
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      if constexpr (!mask_first) {
        loaded.sources[j] = reader.template fetch<N, How>(places.y, places.x[j]);
      }
      masks[j] = writer.template fetch<N, How>(places.y, places.x[j]);
    }
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      if constexpr (mask_first) {
        loaded.prepared[j] = writer.template prepare<N, true>(places.y, places.x[j], masks[j]);
        // A pack that will not be written reads the row's first instead, which the cache has. By
        // arithmetic: see scripts/check_sass.py.
        const std::int64_t first = plan.begin(places.y);
        const int wanted = loaded.prepared[j].whole || loaded.prepared[j].mixed ? 1 : 0;
        loaded.sources[j] =
            reader.template fetch<N, How>(places.y, first + ((places.x[j] - first) * wanted));
      } else {
        loaded.prepared[j] = writer.template prepare<N>(places.y, places.x[j], masks[j]);
      }
    }
    return loaded;
  }

  template <int N, Access How, int Count>
  PITCHMAT_HD void run(const Places<Count>& places) const {
    if (!places.real[0]) {
      return;
    }
    const Loaded<N, Count> loaded = load<N, How>(places);
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      const auto values = values_for<N>(writer, reader, loaded.sources[j]);
      if (places.real[j]) {
        writer.template store<N, How>(places.y, places.x[j], loaded.prepared[j], values);
      }
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
