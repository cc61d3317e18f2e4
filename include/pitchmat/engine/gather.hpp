#pragma once

#include <cstdint>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/lower.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/expr/geometry.hpp"

// The reader of steps that look for each pixel somewhere else in their operand. Its units are whole
// pixels, which a sampler finds: one at a time with `sample<How>(y, x)`, or if it `samples_packs`
// with `sample_pack<N>(y, x, whole_units)`.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

template <class T, int C, int N>
PITCHMAT_HD Pack<T, N * C> pack_of(const Pixel<T, C> (&units)[N]) {
  Pack<T, N * C> pack{};
  PITCHMAT_UNROLL
  for (int i = 0; i < N * C; ++i) {
    pack.set(i, units[i / C][i % C]);
  }
  return pack;
}

/// The pack of `find(0)` to `find(N - 1)`.
template <int N, class Find>
PITCHMAT_HD auto gather(const Find& find) {
  decltype(find(0)) units[N];
  PITCHMAT_UNROLL
  for (int i = 0; i < N; ++i) {
    units[i] = find(i);
  }
  return pack_of(units);
}

/// Drops the first unit, and puts another after the last.
template <class Unit, int N>
PITCHMAT_HD void push_back_unit(Unit (&units)[N], const Unit& unit) {
  PITCHMAT_UNROLL
  for (int i = 1; i < N; ++i) {
    units[i - 1] = units[i];
  }
  units[N - 1] = unit;
}

/// Drops the last unit, and puts another before the first.
template <class Unit, int N>
PITCHMAT_HD void push_front_unit(Unit (&units)[N], const Unit& unit) {
  PITCHMAT_UNROLL
  for (int i = N - 1; i > 0; --i) {
    units[i] = units[i - 1];
  }
  units[0] = unit;
}

template <class T, int C, int N>
PITCHMAT_HD void fill_with_ones(Pixel<T, C> (&units)[N]) {
  PITCHMAT_UNROLL
  for (int i = 0; i < N * C; ++i) {
    units[i / C][i % C] = saturate_cast<T>(1);
  }
}

/// `gather` with one copy of `find`, for code that is long or seldom runs.
template <int N, class Find>
PITCHMAT_HD auto gather_in_a_loop(const Find& find) {
  // These values are pushed out unread. Zeros would look like the fault in scripts/check_sass.py.
  decltype(find(0)) units[N];
  fill_with_ones(units);
  PITCHMAT_NO_UNROLL
  for (int i = 0; i < N; ++i) {
    push_back_unit(units, find(i));
  }
  return pack_of(units);
}

template <class Sampler>
struct GatherReader : Unconstrained {
  using Value = typename Sampler::Value;
  static constexpr int channels = Sampler::channels;
  static constexpr int unit_bytes = Sampler::unit_bytes;
  static constexpr int longest_pack = Sampler::longest_pack;
  static constexpr unsigned access_pattern = Sampler::access_pattern;

  Sampler sampler;
  /// Whether every unit is aligned as one word, so that one load fetches it.
  bool whole_units =
      sampler.reader.template aligned<1>(0, 0) && sampler.reader.template aligned<1>(1, 0);

  template <int N, AccessMode How>
  [[nodiscard]] PITCHMAT_HD Pack<Value, N * channels> fetch(int y, std::int64_t x) const {
    if constexpr (Sampler::samples_packs) {
      return sampler.template sample_pack<N>(y, static_cast<int>(x), whole_units);
    } else {
      if constexpr (How != AccessMode::narrow && Sampler::has_runs) {
        if (sampler.is_run(y, x, N)) {
          return sampler.template run<N>(y, x);
        }
      } else if constexpr (How != AccessMode::narrow && channels % 2 == 0) {
        if (whole_units) {
          return sample_each<N, AccessMode::aligned>(y, x);
        }
      }
      return sample_each<N, AccessMode::narrow>(y, x);
    }
  }

  template <int N, AccessMode How>
  [[nodiscard]] PITCHMAT_HD Pack<Value, N * channels> sample_each(int y, std::int64_t x) const {
    return gather<N>(
        [&](int i) { return sampler.template sample<How>(y, static_cast<int>(x) + i); });
  }

  template <int N>
  [[nodiscard]] PITCHMAT_HD Pixel<Value, channels> at(const Pack<Value, N * channels>& pack,
                                                      int i) const {
    return unit_of<channels>(pack, i);
  }
};

template <class Sampler>
GatherReader<Sampler> gather_reader(const Sampler& sampler) {
  return {{}, sampler};
}

/// What a sampler takes from the reader that it samples.
template <class Reader>
struct Sampling {
  using Value = typename Reader::Value;
  static constexpr int channels = Reader::channels;
  static constexpr int unit_bytes = Reader::unit_bytes;
  static constexpr int longest_pack = Reader::longest_pack;
  static constexpr unsigned access_pattern =
      AccessPattern::scattered | (Reader::access_pattern & AccessPattern::down_columns);
  static constexpr bool has_runs = false;
  static constexpr bool samples_packs = false;

  Reader reader;
};

template <class Real, class Node>
auto lower_remapped(const RemapNode<Node>& node, Binding& binding) {
  binding.keep_rows_apart();
  return binding.with_nonlocal_reads([&] { return lower<Real, whole_pixels>(node.node, binding); });
}

template <class Real, class Node>
using RemappedReader = decltype(lower_remapped<Real>(std::declval<const RemapNode<Node>&>(),
                                                     std::declval<Binding&>()));

}  // namespace detail
PITCHMAT_END_NAMESPACE
