#pragma once

#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/places.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/engine/reduce/extremes.hpp"
#include "pitchmat/engine/reduce/run.hpp"
#include "pitchmat/engine/tuning.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Keeps the loads above it ahead of the arithmetic below it. To save registers, the assembler
/// otherwise waits for one pack before it asks for the next.
PITCHMAT_HD inline void issue_loads() {
#ifdef __CUDA_ARCH__
  __syncwarp(__activemask());
#endif
}

/// What every reducing kernel's body has: one reducer on each channel of a `RunReader`.
template <class Reducer, class Source>
struct Accumulator {
  static constexpr int channels = Source::channels;
  static constexpr int pack = Source::pack;
  static constexpr int packs_per_thread =
      tuning::reduce_packs_per_thread(pack * Source::unit_bytes);

  using Local = Pixel<typename Reducer::Local, channels>;
  using State = Pixel<typename Reducer::State, channels>;

  Source source;

  static PITCHMAT_HD State identity() { return close(start()); }

  static PITCHMAT_HD State merge(State a, const State& b) {
    PITCHMAT_UNROLL
    for (int c = 0; c < channels; ++c) {
      a[c] = Reducer::merge(a[c], b[c]);
    }
    return a;
  }

 protected:
  static PITCHMAT_HD Local start() {
    Local local{};
    PITCHMAT_UNROLL
    for (int c = 0; c < channels; ++c) {
      local[c] = Reducer::start();
    }
    return local;
  }

  static PITCHMAT_HD State close(const Local& local) {
    State state{};
    PITCHMAT_UNROLL
    for (int c = 0; c < channels; ++c) {
      state[c] = Reducer::close(local[c]);
    }
    return state;
  }

  template <class Runs>
  static PITCHMAT_HD void add(Local& local, const Runs& runs, Place place) {
    PITCHMAT_UNROLL
    for (int c = 0; c < channels; ++c) {
      Reducer::add(local[c], runs[c], place);
    }
  }

  /// Loads all of a thread's packs, then adds each.
  template <int N, Access How, int Count>
  PITCHMAT_HD void take(Local& local, const Places<Count>& places, bool shifted = false) const {
    if (!places.real[0]) {
      return;
    }
    const auto loaded = load<N, How>(places, shifted);
    if constexpr (Count > 1) {
      issue_loads();
    }
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      // Added whether real or not: under a branch, the load would be moved in and waited for alone.
      Local next = local;
      add(next, source.template along<N>(loaded[j]), place_of(places.y, places.x[j]));
      if (places.real[j]) {
        local = next;
      }
    }
  }

 private:
  template <int N, Access How, int Count>
  [[nodiscard]] PITCHMAT_HD auto load(const Places<Count>& places,
                                      [[maybe_unused]] bool shifted) const
      -> Pixel<typename Source::template Fetched<N>, Count> {
    if constexpr (How == Access::aligned && Source::may_shift) {
      if (shifted) {
        return load<N, Access::shifted>(places, shifted);
      }
    }
    Pixel<typename Source::template Fetched<N>, Count> loaded{};
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      loaded[j] = source.template fetch<N, How>(places.y, places.x[j]);
    }
    return loaded;
  }
};

/// Where the last thread of a reduction writes.
struct Results {
  void* states = nullptr;  ///< If set, it gets the bare states, and the host makes the answer.
  double* values = nullptr;
  std::int32_t* points = nullptr;
};

/// The body of the kernel that reduces a whole image. The plan has more threads than the grid, so
/// each thread loops. `report(state, results)` writes the answer.
template <class Reducer, class Source, class Report>
struct ReduceTile : Accumulator<Reducer, Source> {
  using Base = Accumulator<Reducer, Source>;
  using Base::pack;
  using Base::packs_per_thread;
  using typename Base::State;

  static constexpr bool down_columns = (Source::walk & walks::down_columns) != 0;
  static constexpr Shape shape{pack, packs_per_thread, down_columns};

  Plan plan;
  std::uint32_t body_blocks;
  std::uint32_t width;
  Report report;
  Results results;

  [[nodiscard]] PITCHMAT_HD State gather(std::uint32_t block, std::uint32_t thread) const {
    constexpr std::uint64_t threads = tuning::reduce_threads;
    constexpr int units = tuning::reduce_edge_units_per_thread;
    auto local = Base::start();
    if (block < plan.edge_blocks) {
      for (std::uint64_t i = (block * threads) + thread; i < plan.edges.threads;
           i += plan.edge_blocks * threads) {
        this->template take<1, Access::narrow>(local,
                                               edge_places<pack, units, down_columns>(plan, i));
      }
    } else {
      for (std::uint64_t i = ((block - plan.edge_blocks) * threads) + thread; i < plan.body.threads;
           i += body_blocks * threads) {
        this->template take<pack, Access::aligned>(
            local, body_places<pack, packs_per_thread, down_columns>(plan, i), plan.shifted);
      }
    }
    return Base::close(local);
  }

  PITCHMAT_HD void finish(State state) const {
    if constexpr (locates<Reducer>) {
      PITCHMAT_UNROLL
      for (int c = 0; c < Base::channels; ++c) {
        Reducer::refine(state[c], [this, c](Place run, auto value) {
          return this->first_equal(run, c, value);
        });
      }
    }
    if (results.states != nullptr) {
      *static_cast<State*>(results.states) = state;
    } else {
      report(state, results);
    }
  }

 private:
  /// The image's own row and column, even where the plan has joined the rows.
  template <class T>
  [[nodiscard]] PITCHMAT_HD Place first_equal(Place run, int channel, T value) const {
    const auto y = static_cast<int>(run >> 32);
    auto x = static_cast<std::uint32_t>(run);
    const std::int64_t length = (std::int64_t{plan.body.items} * pack) + plan.edges.items;
    for (const auto last = static_cast<std::uint32_t>(least(std::int64_t{x} + pack, length) - 1);
         x < last; ++x) {
      const auto found =
          this->source.template along<1>(this->source.template fetch<1, Access::narrow>(y, x));
      if (found[channel].chosen[0] && found[channel].values[0] == value) {
        break;
      }
    }
    return place_of(y + static_cast<int>(x / width), x % width);
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
