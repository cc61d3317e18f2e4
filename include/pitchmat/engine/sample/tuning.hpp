#pragma once

#include "pitchmat/core/config.hpp"
#include "pitchmat/engine/tuning.hpp"

// The samplers' tuning values. Times are for u8 x 3 from 3840x2160 on an H200, which has an H100's
// multiprocessors, unless they say otherwise. No value here changes a result.

PITCHMAT_BEGIN_NAMESPACE
namespace detail::tuning {

/// On an H100 two took 47.2 us against 44.8. More would only lengthen the code.
inline constexpr int sampled_pixels_per_pack = 4;

/// From this shrinking on, a gather's threads take single pixels. By 8 that took 4.2 us
/// against 5.5, but by 3 it took 9.6 against 7.8.
inline constexpr int sparse_ratio = 4;

/// The rows of the result that a thread of `RowsFirst` takes, unless it is a linear resize that
/// shrinks. More rows share more of the source's, but leave fewer blocks. Linear by 1.5 took 38.6
/// us with 6, 33.8 with 12 and 36.3 with 18.
inline constexpr int resize_band_rows = 12;

/// The source of a `StagedTile` that shrinks. Small tiles let a block compute while others load,
/// but each thread has some 200 instructions of its own to pay, and more for a shifted source or
/// uneven boxes. On an H100, linear by 2/3 took 14.4 us with 7 KB and 14.9 with 10. Area by 1/3
/// took 11.7 with 7 KB and 12.2 with 14; with uneven boxes, 15.3 and 14.8.
constexpr int staged_source_bytes(bool costly) {
  return costly ? 14 << 10 : 7 << 10;
}

/// The most rows of a tile of `ByteArea`. On an H100, one channel by 1/2 took 8.1 us with 8 and 8.4
/// with 12.
inline constexpr int most_area_rows = 10;

/// The widest box that `ByteArea` takes if it is uneven, or the source is shifted. On an H100
/// uneven boxes 4 wide took 14.8 us against `ColumnsFirstTile`'s 18.3, but those 6 wide 16.5
/// against 15.5.
inline constexpr int narrow_box_width = 5;

/// The rows that a thread of `ColorPyramid` takes. On an H100, 2 to 4 were within 0.2 us at this
/// size, and 3 was the fastest at 1920x1080.
inline constexpr int pyramid_band_rows = 3;

/// A `StagedTile` is shortened until it fits in this much shared memory.
inline constexpr int staged_shared_bytes = 32 << 10;

/// How far ahead in the source it prefetches, for each multiprocessor. On an H100 linear by 2/3
/// took 15.5 us with none, 14.7 with 30 KB, 14.4 with 40 and 14.9 with 52. Larger tiles have that
/// much on its way without it, and a pyramid took 15.6 us against 15.2.
inline constexpr int staged_prefetch_bytes = 40 << 10;

/// The blocks that a multiprocessor should hold. A cubic's four rows take 16 registers for each
/// channel, and four channels need more than the 96 that five blocks leave.
constexpr int resident_resize_blocks(bool linear, int channels) {
  return linear ? 8 : (channels == 4 ? 4 : 5);
}

/// The same for `ByteArea` and `ColorPyramid`.
inline constexpr int resident_staged_blocks = 8;

/// The same for `ColumnsFirstTile`. With ten blocks, and so 48 registers, an area resize took 21.3
/// us against 18.0.
inline constexpr int resident_column_blocks = 8;

/// The shared memory that those blocks divide among themselves.
inline constexpr int column_shared_bytes = 216 << 10;

/// Its tiles are at most 2 to this power elements wide. A pyramid took 16.4 us with 8 and 17.0
/// with 9.
inline constexpr int widest_column_bits = 8;

/// What such a block costs before its loops, in turns of its loop over the source.
inline constexpr int column_block_overhead = 2;

/// The rows of a warp's tile. An affine one takes the most for which its source has no more than
/// `warp_source_bytes`: a turn of 10 degrees took 30.6 us with 16, 27.0 with 32, 25.6 with 48
/// and 26.6 with 64. On an H100 a remap took 48.7 us with 16 and 46.4 with 32. Wider tiles, more
/// blocks and prefetching the maps were all slower.
inline constexpr int affine_tile_rows = 48;
inline constexpr int warp_tile_rows = 32;
inline constexpr int warp_source_bytes = 20 << 10;

}  // namespace detail::tuning
PITCHMAT_END_NAMESPACE
