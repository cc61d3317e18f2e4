#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/rounded.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/engine/pack_access.hpp"
#include "pitchmat/engine/sample/axes.hpp"
#include "pitchmat/engine/sample/byte_tiles.hpp"
#include "pitchmat/engine/sample/staged_tile.hpp"
#include "pitchmat/engine/sample/tap_bounds.hpp"
#include "pitchmat/engine/sample/taps.hpp"
#include "pitchmat/engine/sample/tuning.hpp"
#include "pitchmat/expr/sampling.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The method of `StagedTile` for an area resize that shrinks. Each thread takes a column of the
/// result, and sums the box of each of its pixels: in integers if both ratios are whole, and else
/// in floats, down each of the box's columns and then across.
template <int C>
struct ByteArea {
  static constexpr int row_step = 1;
  static constexpr int most_rows = tuning::most_area_rows;
  static constexpr int resident_blocks = tuning::resident_staged_blocks;

  /// The taps of a row of the result. The weights are ready for `add_weighted_byte`.
  struct alignas(16) Row {
    int first;  ///< An offset in the source's tile.
    int last;
    float head;
    float tail;  ///< 0 if the last row is also the first.
  };

  /// The last row is repeated, so that each row can look at the next.
  struct Tables {
    Row rows[most_rows + 1];
    float scales[most_rows + 1];
  };

  using Registers = BoxTaps<float>;

  AreaAxis<float> across;
  AreaAxis<float> down;
  bool whole;
  Size box;  ///< The most pixels that one of the result's covers.
  TapBounds columns;
  TapBounds rows;
  int preferred_rows;
  bool prefetches;

  ByteArea(const AreaAxis<float>& x, const AreaAxis<float>& y, Factors factors,
           const SourceRows& from, Size to)
      : across(x),
        down(y),
        whole(is_whole(from.size.width, to.width, factors.across) &&
              is_whole(from.size.height, to.height, factors.down)),
        box{side(1 / factors.across), side(1 / factors.down)},
        columns(bounds(1 / factors.across, to.width)),
        rows(bounds(1 / factors.down, to.height)),
        preferred_rows(rows_for_source<C>(from, factors, !whole)),
        prefetches(whole && preferred_rows > 0) {
    preferred_rows = greatest(preferred_rows, 1);
  }

  /// Whether both directions shrink, by little enough that a tile might fit in shared memory.
  static bool suits(Factors factors) {
    return greatest(factors.across, factors.down) <= 1 &&
           least(factors.across, factors.down) >= 1. / 64;
  }

  /// Whether it takes boxes of this width. `ColumnsFirstTile` is faster for the others.
  [[nodiscard]] bool takes_box(bool shifted_source) const {
    const bool narrow = box.width <= tuning::narrow_box_width;
    return whole ? narrow || !shifted_source : narrow && uneven;
  }

  PITCHMAT_HD void prepare(const StagedBlock& block, Registers& taps, Tables& tables) const {
    if (!uneven || whole) {
      return;
    }
    taps = across.taps(block.column);
    if (block.thread <= block.rows) {
      const BoxTaps<float> row = down.taps(block.corner.y + least(block.thread, block.rows - 1));
      tables.rows[block.thread] = {
          (row.first - block.top) * block.pitch, (row.last - block.top) * block.pitch,
          rounded::multiply(row.head, backend::byte_weight_scale),
          row.count() == 1 ? 0 : rounded::multiply(row.tail, backend::byte_weight_scale)};
      tables.scales[block.thread] = row.scale;
    }
  }

  PITCHMAT_HD void compute(const StagedBlock& block, [[maybe_unused]] const Registers& taps,
                           [[maybe_unused]] const Tables& tables, const unsigned char* source,
                           unsigned char* result) const {
    unsigned char* const to = result + (std::ptrdiff_t{block.thread} * C);
    if (whole) {
      const int rest = box.width & 3;
      if (rest == 3) {
        sum_whole<3>(block, source, to);
      } else if (rest == 2) {
        sum_whole<2>(block, source, to);
      } else if (rest == 1) {
        sum_whole<1>(block, source, to);
      } else {
        sum_whole<0>(block, source, to);
      }
    } else if constexpr (uneven) {
      if (box.width <= 3) {
        sum_uneven<3>(block, taps, tables, source, to);
      } else if (box.width == 4) {
        sum_uneven<4>(block, taps, tables, source, to);
      } else {
        sum_uneven<tuning::narrow_box_width>(block, taps, tables, source, to);
      }
    }
  }

 private:
  /// Whether it takes uneven boxes at all. With one channel `ColumnsFirstTile` is as fast.
  static constexpr bool uneven = C > 1;

  static bool is_whole(int from, int to, double factor) {
    return from % to == 0 && factor == static_cast<double>(to) / from;
  }

  /// The most pixels in a box. An uneven one covers more than a sliver of its first and its last.
  [[nodiscard]] int side(double scale) const {
    return static_cast<int>(whole ? std::round(scale)
                                  : std::ceil(scale - (1.999 * area_sliver)) + 1);
  }

  [[nodiscard]] TapBounds bounds(double scale, int length) const {
    return whole ? TapBounds(side(scale), 0, side(scale) - 1)
                 : TapBounds::widened(scale, 0, scale, length);
  }

  /// The `N` pixels that start `offset` % 4 bytes after an aligned address.
  template <int N>
  static PITCHMAT_HD auto load_pixels(const unsigned char* word, int offset) {
    return load_bytes<N * C, 1, AddressSpace::shared>(word, static_cast<std::uint32_t>(offset));
  }

  static PITCHMAT_HD void store(const float (&sums)[C], float scale, unsigned char* to) {
    PITCHMAT_UNROLL
    for (int c = 0; c < C; ++c) {
      to[c] = saturate_cast<std::uint8_t>(rounded::multiply(sums[c], scale));
    }
  }

  /// A 1 in each byte of a word that belongs to this channel of the first `count` pixels.
  static PITCHMAT_HD constexpr std::uint32_t ones_for(int word, int channel, int count) {
    std::uint32_t ones = 0;
    for (int k = 0; k < 4; ++k) {
      const int at = (4 * word) + k;
      ones |= at < count * C && at % C == channel ? 1U << (8 * k) : 0;
    }
    return ones;
  }

  /// Adds `N` columns of a whole box to the sums of its channels.
  template <int N>
  PITCHMAT_HD void add_whole(const unsigned char* from, int offset, int pitch,
                             std::int32_t* sums) const {
    const auto add_row = [&] {
      const auto bytes = load_pixels<N>(from, offset);
      from += pitch;
      PITCHMAT_UNROLL
      for (int i = 0; i < C * divide_up(N * C, 4); ++i) {
        if (const std::uint32_t ones = ones_for(i / C, i % C, N); ones != 0) {
          sums[i % C] = backend::dot_of_bytes<std::uint8_t>(bytes.bits[i / C], ones, sums[i % C]);
        }
      }
    };
    if (box.height % 2 != 0) {
      add_row();
    }
    PITCHMAT_NO_UNROLL
    for (int left = box.height / 2; left > 0; --left) {
      add_row();
      add_row();
    }
  }

  /// For whole boxes whose width is `Rest` more than a multiple of 4.
  template <int Rest>
  PITCHMAT_HD void sum_whole(const StagedBlock& block, const unsigned char* source,
                             unsigned char* to) const {
    const int offset = (block.column * box.width * C) - block.origin;
    const float scale = rounded::multiply(across.factor, down.factor);
    const int groups = box.width >> 2;
    // If a power of two divides the number of groups of four columns, the lanes would meet in a few
    // banks of shared memory. So they take the groups in different orders.
    const int turn = (block.thread / 4) & (groups - 1) & ~groups;
    source += offset & -4;
    PITCHMAT_NO_UNROLL
    for (int y = 0; y < block.rows; ++y) {
      std::int32_t sums[C]{};
      // A count from zero would be cleared with the sums, as in the fault in scripts/check_sass.py.
      PITCHMAT_NO_UNROLL
      for (int group = groups - 1; group >= 0; --group) {
        add_whole<4>(source + (std::ptrdiff_t{4} * C * (group ^ turn)), offset, block.pitch, sums);
      }
      if constexpr (Rest != 0) {
        add_whole<Rest>(source + (std::ptrdiff_t{4} * C * groups), offset, block.pitch, sums);
      }
      float totals[C];
      PITCHMAT_UNROLL
      for (int c = 0; c < C; ++c) {
        totals[c] = backend::int_to_float(sums[c]);
      }
      store(totals, scale, to);
      source += std::ptrdiff_t{box.height} * block.pitch;
      to += std::ptrdiff_t{staged_width} * C;
    }
  }

  /// For uneven boxes that are at most `N` wide. The columns past a box's end have no weight.
  template <int N>
  static PITCHMAT_HD void sum_uneven(const StagedBlock& block, const BoxTaps<float>& taps,
                                     const Tables& tables, const unsigned char* source,
                                     unsigned char* to) {
    const int offset = (taps.first * C) - block.origin;
    source += offset & -4;
    const float scale = rounded::multiply(taps.scale, backend::byte_sum_scale);
    float weights[N];
    PITCHMAT_UNROLL
    for (int k = 0; k < N; ++k) {
      const float weight = taps.weight(k);
      weights[k] = k < taps.count() ? weight : 0;
    }
    float sums[N * C];
    const auto add = [&](const auto& bytes, float weight, bool restart) {
      PITCHMAT_UNROLL
      for (int i = 0; i < N * C; ++i) {
        sums[i] =
            backend::add_weighted_byte(restart ? 0 : sums[i], weight, bytes.bits[i / 4], i % 4);
      }
    };
    Row row = tables.rows[0];
    int begun = -1;  // The row of the source with which `sums` has been started.
    PITCHMAT_NO_UNROLL
    for (int y = 0; y < block.rows; ++y) {
      if (begun != row.first) {
        add(load_pixels<N>(source + row.first, offset), row.head, true);
      }
      PITCHMAT_NO_UNROLL
      for (int at = row.first + block.pitch; at < row.last; at += block.pitch) {
        add(load_pixels<N>(source + at, offset), backend::byte_weight_scale, false);
      }
      const auto last = load_pixels<N>(source + row.last, offset);
      add(last, row.tail, false);
      float totals[C]{};
      PITCHMAT_UNROLL
      for (int i = 0; i < N * C; ++i) {
        totals[i % C] = rounded::fma(sums[i], weights[i / C], totals[i % C]);
      }
      store(totals, rounded::multiply(scale, tables.scales[y]), to);
      to += std::ptrdiff_t{staged_width} * C;
      // A box's last row is usually the first of the next.
      begun = row.last;
      row = tables.rows[y + 1];
      add(last, row.head, true);
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
