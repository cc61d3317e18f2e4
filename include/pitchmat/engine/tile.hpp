#pragma once

#include <cstdint>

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
      tuning::packs_per_thread(pack * (Reader::unit_bytes + Writer::unit_bytes));
  static constexpr Shape shape{pack, packs_per_thread, down_columns};

  Plan plan;
  Reader reader;
  Writer writer;

  PITCHMAT_HD void operator()(std::uint32_t block, std::uint32_t thread) const {
    const bool edge = block < plan.edge_blocks;
    const std::uint64_t index =
        (std::uint64_t{edge ? block : block - plan.edge_blocks} * tuning::threads_per_block) +
        thread;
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
    FetchedBy<Writer, N> destination[Count];
  };

  template <int N, Access How, int Count>
  [[nodiscard]] PITCHMAT_HD Loaded<N, Count> load(const Places<Count>& places) const {
    if constexpr (How == Access::aligned && (walk & walks::in_packs) != 0) {
      if (plan.shifted) {
        return load<N, Access::shifted>(places);
      }
    }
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
    const Loaded<N, Count> loaded = load<N, How>(places);
    PreparedBy<Writer, N> prepared[Count];
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      prepared[j] = writer.template prepare<N>(places.y, places.x[j], loaded.destination[j]);
    }
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      const auto values = values_for<N>(writer, reader, loaded.sources[j]);
      if (places.real[j]) {
        writer.template store<N, How>(places.y, places.x[j], prepared[j], values);
      }
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
