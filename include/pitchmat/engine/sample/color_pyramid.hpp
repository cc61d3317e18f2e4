#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/warp.hpp"
#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/pack_access.hpp"
#include "pitchmat/engine/sample/axes.hpp"
#include "pitchmat/engine/sample/staged_tile.hpp"
#include "pitchmat/engine/sample/tap_bounds.hpp"
#include "pitchmat/engine/sample/tile_grid.hpp"
#include "pitchmat/engine/sample/tuning.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The method of `StagedTile` for the next smaller level of a pyramid of three channels. Each
/// thread takes four columns of a band of the result and walks down the source. The sums are whole
/// numbers, so their order does not matter.
///
/// A thread reads the aligned words round its pixels, and sorts their bytes into three planes by
/// their position modulo 3. Each plane is then one channel, though which one, and whether it starts
/// a pixel early, depends on the alignment. That goes into the weights and the final shuffle, which
/// saves shifting every row.
struct ColorPyramid {
  static constexpr int pixels = 4;
  static constexpr int elements = 3 * pixels;
  static constexpr int bands = staged_width / 32;
  static constexpr int row_step = bands;
  static constexpr int preferred_rows = bands * tuning::pyramid_band_rows;
  static constexpr int most_rows = preferred_rows;
  static constexpr bool prefetches = false;
  static constexpr int resident_blocks = tuning::resident_staged_blocks;

  /// A thread whose first pixels lie left of the image reads a little before the source's tile.
  static constexpr int margin_bytes = 32;

  struct alignas(16) Tables {
    unsigned char margin[margin_bytes];
  };

  struct Registers {};

  PyramidAxis<float, false> across;
  PyramidAxis<float, false> down;
  TapBounds columns{2, -2, 2};
  TapBounds rows{2, -2, 2};

  ColorPyramid(const SourceRows& from, const ResultRows& to)
      : across{from.size.width - 1}, down{from.size.height - 1} {
    // Tiles and threads are a whole number of words apart, so all of them have this alignment.
    const int left = TileGrid(to, to.size.width, 3, {staged_width, 1}).corner(0).x;
    const int shift = (from.misalignment(4) + (6 * (left - 1))) & 3;
    for (int i = 0; i < 6; ++i) {
      const std::uint64_t placed = std::uint64_t{0x0104060401}
                                   << ((16 * (i / 3)) + (i % 3 < shift ? 8 : 0));
      for (int k = 0; k < 2; ++k) {
        even_.words[i][k] = static_cast<std::uint32_t>(placed >> (32 * k));
        odd_.words[i][k] = 4 * even_.words[i][k];
      }
    }
    // Channel c is in plane (c + shift) % 3.
    const std::uint32_t picks = shift == 1 ? 0x465021 : (shift == 2 ? 0x546102 : 0x654210);
    for (int i = 0; i < 3; ++i) {
      picks_[i] = (picks >> (4 * i)) & 0xFFFF;
    }
  }

  static PITCHMAT_HD void prepare(const StagedBlock& /*block*/, Registers& /*own*/,
                                  Tables& /*tables*/) {}

  PITCHMAT_HD void compute(const StagedBlock& block, const Registers& /*own*/,
                           const Tables& /*tables*/, const unsigned char* source,
                           unsigned char* result) const {
    const int band = block.height / bands;
    const int y = backend::same_in_warp(block.thread / 32) * band;
    const int x = block.thread % 32 * pixels;
    if (y >= block.rows) {
      return;
    }
    const int offset = (6 * (block.corner.x + x - 1)) - block.origin;
    const unsigned char* from =
        source + ((2 * y * block.pitch) + greatest(offset & -4, -margin_bytes));
    unsigned char* to = result + (std::ptrdiff_t{3} * ((y * staged_width) + x));
    // Call an even row plus four times the one below it a pair. A result is then two pairs, five
    // more of the even row between them, and the even row after them.
    const Sums zeros{};
    Sums pair = add_row(from + block.pitch, odd_, add_row(from, even_, zeros));
    from += std::ptrdiff_t{2} * block.pitch;
    Sums even = add_row(from, even_, zeros);
    Sums upper;
    PITCHMAT_UNROLL
    for (int i = 0; i < elements; ++i) {
      upper[i] = pair[i] + (5 * even[i]);
    }
    PITCHMAT_NO_UNROLL
    for (int left = least(band, block.rows - y); left > 0; --left) {
      pair = add_row(from + block.pitch, odd_, even);
      from += std::ptrdiff_t{2} * block.pitch;
      even = add_row(from, even_, zeros);
      Sums means;
      PITCHMAT_UNROLL
      for (int i = 0; i < elements; ++i) {
        means[i] = backend::divide_by_256(upper[i] + pair[i] + even[i]);
        upper[i] = pair[i] + (5 * even[i]);
      }
      store(means, to);
      to += std::ptrdiff_t{3} * staged_width;
    }
  }

 private:
  /// For each pixel in turn, a value for each plane.
  struct Sums {
    std::int32_t values[elements];

    PITCHMAT_HD std::int32_t& operator[](int i) { return values[i]; }
  };

  /// The five weights along a row, placed among the eight bytes of two words of a plane. They are
  /// for each plane of an even pixel, and then of an odd one.
  struct Weights {
    std::uint32_t words[6][2];
  };

  /// Adds the weighted sums along one row.
  static PITCHMAT_HD Sums add_row(const unsigned char* from, const Weights& weights, Sums sums) {
    using backend::permute_bytes;
    const auto row =
        load_pack<Pack<std::uint8_t, 36>, AccessMode::aligned, AddressSpace::shared>(from);
    std::uint32_t planes[3][3];
    PITCHMAT_UNROLL
    for (std::ptrdiff_t k = 0; k < 3; ++k) {
      const std::uint32_t* const words = row.bits + (3 * k);
      const std::uint32_t early = permute_bytes(words[0], words[1], 0x5241);
      const std::uint32_t late = permute_bytes(words[1], words[2], 0x6352);
      planes[0][k] = permute_bytes(words[0], late, 0x5430);
      planes[1][k] = permute_bytes(early, late, 0x7610);
      planes[2][k] = permute_bytes(early, words[2], 0x7432);
    }
    PITCHMAT_UNROLL
    for (int i = 0; i < elements; ++i) {
      PITCHMAT_UNROLL
      for (int k = 0; k < 2; ++k) {
        sums[i] = backend::dot_of_bytes<std::uint8_t>(planes[i % 3][(i / 6) + k],
                                                      weights.words[i % 6][k], sums[i]);
      }
    }
    return sums;
  }

  PITCHMAT_HD void store(Sums means, unsigned char* to) const {
    std::uint32_t packed[pixels];
    PITCHMAT_UNROLL
    for (int i = 0; i < pixels; ++i) {
      packed[i] = static_cast<std::uint32_t>(means[3 * i] + (means[(3 * i) + 1] * 0x100) +
                                             (means[(3 * i) + 2] * 0x10000));
    }
    Pack<std::uint8_t, elements> bytes;
    PITCHMAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      bytes.bits[i] = backend::permute_bytes(packed[i], packed[i + 1], picks_[i]);
    }
    store_pack<AccessMode::aligned, AddressSpace::shared>(to, bytes);
  }

  Weights even_{};
  Weights odd_{};
  std::uint32_t picks_[3]{};  ///< For each word of the result, from two pixels' planes.
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
