#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/rounded.hpp"
#include "pitchmat/backend/warp.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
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

/// The method of `StagedTile` for a linear or cubic resize. Each thread takes four columns of a
/// band of the result and walks down the source, interpolating each row once and keeping the last
/// few in registers.
template <int C, class Axis>
struct RowsFirst {
  using Taps = decltype(std::declval<const Axis&>().taps(0));
  static constexpr int tap_count = Taps::fixed_count;
  static constexpr bool linear = tap_count == 2;
  static constexpr int pixels = 4;
  static constexpr int elements = pixels * C;
  static constexpr int bands = staged_width / 32;
  static constexpr int row_step = bands;
  static constexpr int most_rows = bands * tuning::resize_band_rows;
  static constexpr int resident_blocks = tuning::resident_resize_blocks(linear, C);
  static constexpr bool prefetches = true;

  /// Taps whose `first` is an offset in the source's tile, and whose weights are ready for use.
  struct Entry {
    int offset;
    float weights[linear ? 1 : tap_count];
  };

  struct alignas(16) Columns {
    Entry each[pixels];
  };

  struct alignas(linear ? 8 : 16) Row : Entry {};

  struct Tables {
    Columns columns[32];
    Row rows[most_rows];
  };

  struct Registers {};

  Axis across;
  Axis down;
  TapBounds columns;
  TapBounds rows;
  int preferred_rows;

  RowsFirst(const Axis& x, const Axis& y, Factors factors, const SourceRows& from, Size to)
      : across(x),
        down(y),
        columns(bounds(1 / factors.across, to.width)),
        rows(bounds(1 / factors.down, to.height)),
        preferred_rows(linear && factors.down < 1
                           ? greatest(rows_for_source<C>(from, factors), 2 * bands)
                           : most_rows) {}

  /// Whether the source has next to no pixels without weight.
  static bool suits(Factors factors) {
    return greatest(1 / factors.across, 1 / factors.down) <= tap_count + 0.5;
  }

  PITCHMAT_HD void prepare(const StagedBlock& block, Registers& /*own*/, Tables& tables) const {
    const Taps column = across.taps(block.column);
    tables.columns[block.thread / pixels].each[block.thread % pixels] =
        entry_of(column, (column.first * C) - block.origin, backend::byte_weight_scale);
    if (block.thread < block.rows) {
      const Taps row = down.taps(block.corner.y + block.thread);
      tables.rows[block.thread] = {
          entry_of(row, (row.first - block.top) * block.pitch, backend::byte_sum_scale)};
    }
  }

  PITCHMAT_HD void compute(const StagedBlock& block, const Registers& /*own*/, const Tables& tables,
                           const unsigned char* source, unsigned char* result) const {
    const int band = block.height / bands;
    int y = backend::same_in_warp(block.thread / 32) * band;
    const int end = least(y + band, block.rows);
    if (y >= end) {
      return;
    }
    const Columns mine = tables.columns[block.thread % 32];
    unsigned char* to = result + ((y * (staged_width * C)) + (block.thread % 32 * elements));
    Row row = tables.rows[y];
    int top = row.offset;
    float window[tap_count][elements];
    PITCHMAT_UNROLL
    for (int k = 0; k < tap_count - 1; ++k) {
      along(mine, source + (top + (k * block.pitch)), window[k]);
    }
    // Takes in the next row of the source, and says whether the band needs more. `oldest` is the
    // window's top row, and a constant, so that the window stays in registers.
    const auto advance = [&](auto oldest) {
      constexpr int k = decltype(oldest)::value;
      along(mine, source + (top + ((tap_count - 1) * block.pitch)),
            window[(k + tap_count - 1) % tap_count]);
      PITCHMAT_NO_UNROLL
      while (row.offset == top) {
        store_row(window, k, row, to);
        if (++y == end) {
          return false;
        }
        row = tables.rows[y];
        to += std::ptrdiff_t{staged_width} * C;
      }
      top += block.pitch;
      return true;
    };
    repeat_in_turn(advance, std::make_integer_sequence<int, tap_count>());
  }

 private:
  static TapBounds bounds(double scale, int length) {
    const double centre = (scale - 1) / 2;
    constexpr int side = tap_count / 2;
    return TapBounds::widened(scale, centre + 1 - side, centre + side, length);
  }

  static PITCHMAT_HD Entry entry_of(const Taps& taps, int offset, float scale) {
    if constexpr (linear) {
      return {offset, {taps.fraction}};
    } else {
      Entry entry{offset, {}};
      PITCHMAT_UNROLL
      for (int k = 0; k < tap_count; ++k) {
        entry.weights[k] = rounded::multiply(taps.weights[k], scale);
      }
      return entry;
    }
  }

  /// Interpolates a thread's pixels along one row of the tile.
  static PITCHMAT_HD void along(const Columns& mine, const unsigned char* row, float* values) {
    PITCHMAT_UNROLL
    for (int i = 0; i < pixels; ++i) {
      const Entry& column = mine.each[i];
      const auto bytes = load_bytes<tap_count * C, 1, AddressSpace::shared>(
          row + (column.offset & -4), column.offset);
      PITCHMAT_UNROLL
      for (int c = 0; c < C; ++c) {
        float& value = values[(i * C) + c];
        if constexpr (linear) {
          // A byte in the low bits of 2^23 is a float that much too large.
          const auto biased = [&](int k) {
            return bit_cast<float>(
                backend::permute_bytes(bytes.bits[k / 4], 0x4B000000, 0x7440 + (k % 4)));
          };
          value = rounded::fma(column.weights[0], rounded::subtract(biased(C + c), biased(c)),
                               rounded::subtract(biased(c), 0x1p23F));
        } else {
          value = 0;
          PITCHMAT_UNROLL
          for (int k = c; k < tap_count * C; k += C) {
            value =
                backend::add_weighted_byte(value, column.weights[k / C], bytes.bits[k / 4], k % 4);
          }
        }
      }
    }
  }

  /// Interpolates down a window of rows, of which `top` is the uppermost, and stores the bytes.
  static PITCHMAT_HD void store_row(const float (&window)[tap_count][elements], int top,
                                    const Entry& row, unsigned char* to) {
    float values[elements];
    PITCHMAT_UNROLL
    for (int i = 0; i < elements; ++i) {
      if constexpr (linear) {
        values[i] = lerp_finite(window[top][i], window[1 - top][i], row.weights[0]);
      } else {
        values[i] = 0;
        PITCHMAT_UNROLL
        for (int k = 0; k < tap_count; ++k) {
          values[i] = rounded::fma(window[(top + k) % tap_count][i], row.weights[k], values[i]);
        }
      }
    }
    Pack<std::uint8_t, elements> bytes;
    PITCHMAT_UNROLL
    for (std::ptrdiff_t i = 0; i < C; ++i) {
      bytes.bits[i] = backend::saturate_to_bytes(values + (4 * i));
    }
    store_pack<AccessMode::aligned, AddressSpace::shared>(to, bytes);
  }

  template <class Step, int... K>
  static PITCHMAT_HD void repeat_in_turn(const Step& step,
                                         std::integer_sequence<int, K...> /*turns*/) {
    while ((step(std::integral_constant<int, K>()) && ...)) {
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
