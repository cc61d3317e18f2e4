#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"

// How the samplers' own kernels divide a result among their blocks.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Divides by multiplying. It is exact while the dividend times the divisor is below 2^31.
class SmallDivisor {
 public:
  SmallDivisor() = default;
  explicit SmallDivisor(int divisor) : reciprocal_((0x80000000U / divisor) + 1) {}

  [[nodiscard]] PITCHMAT_HD int divide(int dividend) const {
    return static_cast<int>(
        (std::uint64_t{reciprocal_} * (static_cast<std::uint32_t>(dividend) << 1)) >> 32);
  }

 private:
  std::uint32_t reciprocal_ = 0;
};

/// An image as those kernels see it.
template <class Byte>
struct ImageRows {
  Byte* data;
  std::uint32_t pitch;
  Size size;

  [[nodiscard]] PITCHMAT_HD Byte* row(int y) const {
    return data + (std::uint64_t{static_cast<std::uint32_t>(y)} * pitch);
  }

  /// How far into a word of this many bytes the first row starts.
  [[nodiscard]] PITCHMAT_HD int misalignment(int word) const {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(data) & (word - 1));
  }

  /// Whether every row starts equally far into such a word.
  [[nodiscard]] bool rows_agree(int word) const { return size.height == 1 || pitch % word == 0; }
};

using SourceRows = ImageRows<const unsigned char>;
using ResultRows = ImageRows<unsigned char>;

/// Whether an image fits `ImageRows`, and every offset in a row, with the taps beyond it, an `int`.
inline bool is_addressable(Size size, std::size_t pitch) {
  return greatest(pitch, static_cast<std::size_t>(size.height)) < (1U << 30);
}

/// Tiles in rows. They start a little before the image where that puts their edges on the edges of
/// the result's sectors, so that no two blocks write the same one.
class TileGrid {
 public:
  TileGrid() = default;

  /// `tile` is in units of `unit_bytes`, of which a row of the result has `length`.
  TileGrid(const ResultRows& to, int length, int unit_bytes, Size tile) : tile_(tile) {
    constexpr int sector = 32;
    for (int lead = 0; lead < least(sector, tile.width) && to.rows_agree(sector / 2); ++lead) {
      if ((to.misalignment(sector) - (lead * unit_bytes)) % sector == 0) {
        lead_ = lead;
        break;
      }
    }
    across_ = divide_up(length + lead_, tile.width);
    blocks_ = std::int64_t{across_} * divide_up(to.size.height, tile.height);
    while ((std::int64_t{1} << shift_) < across_) {
      ++shift_;
    }
    reciprocal_ = static_cast<std::uint32_t>(
        ((std::uint64_t{1} << (32 + shift_)) / static_cast<std::uint64_t>(across_)) + 1);
  }

  /// Whether one launch can have that many blocks.
  [[nodiscard]] bool possible() const { return blocks_ <= highest<int>; }

  [[nodiscard]] std::uint32_t blocks() const { return static_cast<std::uint32_t>(blocks_); }

  /// How far below a block, in the result's rows, the one lies that starts when it ends.
  [[nodiscard]] int rows_per_wave(int resident_blocks) const {
    return divide_up(resident_blocks, across_) * tile_.height;
  }

  /// The tiles in a row.
  [[nodiscard]] PITCHMAT_HD int across() const { return across_; }

  [[nodiscard]] PITCHMAT_HD Size tile() const { return tile_; }

  /// How many tiles lie to the left of a block's, and how many above.
  [[nodiscard]] PITCHMAT_HD Point position(std::uint32_t block) const {
    const auto high = static_cast<std::uint32_t>((std::uint64_t{block} * reciprocal_) >> 32);
    const auto down = static_cast<int>((high + block) >> shift_);
    return {static_cast<int>(block) - (down * across_), down};
  }

  /// A block's top-left unit, which may lie left of the image.
  [[nodiscard]] PITCHMAT_HD Point corner(std::uint32_t block) const {
    const Point at = position(block);
    return {(at.x * tile_.width) - lead_, at.y * tile_.height};
  }

 private:
  Size tile_;
  int lead_ = 0;
  int across_ = 1;
  std::int64_t blocks_ = 0;
  int shift_ = 0;
  std::uint32_t reciprocal_ = 0;  ///< 2^(32 + `shift_`) / `across_`, rounded up, less 2^32.
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
