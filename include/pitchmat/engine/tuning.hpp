#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"

// Times are for 3840x2160 on an H100 unless they say otherwise. No value here changes a result,
// but for the order in which a float sum is added. What depends on the size of the card comes from
// its properties. The rest follows the width of a warp, a sector and a cache line, which are the
// same from compute capability 7.5 on.

PITCHMAT_BEGIN_NAMESPACE
namespace detail::tuning {

// Element-wise operations.

/// The widest load or store that a thread can make.
inline constexpr int access_bytes = 16;

/// The widest XOR. With 16-byte packs each takes two, and a warp's first and second then share
/// every sector: a u8 masked copy took 15.2 us against 12.9.
inline constexpr int masked_access_bytes = 8;

/// 256 was within 2% on every plain operation, and leaves small matrices with fewer blocks.
inline constexpr int threads_per_block = 128;

/// About 64 bytes a thread. Four packs of a u8 exp took 9.3 us against 7.6 for two; one pack of
/// a u8 to f32 conversion at 1080p took 5.3 us against 4.9. Small loads want more in flight: four
/// packs of a u8 to u16 conversion took 9.3 us against 10.2, but of a masked u16 x 4 copy 75 us
/// against 69.
constexpr int packs_per_thread(int read_bytes, int written_bytes, bool masked) {
  const int bytes = read_bytes + written_bytes;
  if (bytes <= 16 || (!masked && bytes <= 24 && read_bytes < written_bytes)) {
    return 4;
  }
  return bytes <= 64 ? 2 : 1;
}

/// Four was no faster on regions.
inline constexpr int edge_units_per_thread = 2;

/// How many neighbouring packs of a row a warp takes when it reads down columns. An f32 transpose
/// took 58.7 us with one and 25.9 with four; a u8 one took 10.4 with four and 13.1 with eight.
inline constexpr unsigned packs_across_a_band = 4;

/// What the start of a long row's body is aligned to: a cache line. A masked f64 copy of a region
/// took 75.7 us at 32 bytes and 66.5 at 128. At 256, the longer edges cost a u8 x 3 fill 2%.
inline constexpr std::size_t line_bytes = 128;

/// The same where a single unit costs much, and so the edges are better kept short: a sector. A
/// region took 13.9 us against 14.7 from Bayer to BGR, and 20.2 against 20.8 from BGR to HSV.
inline constexpr std::size_t sector_bytes = 32;

/// From pixels this wide, a masked write reads its mask before its sources, and skips some. Under a
/// random mask an f64 x 4 copy took 136 us against 146; narrower pixels gained nothing.
inline constexpr int mask_first_bytes = 16;

/// Whether a write under a one-channel mask walks whole pixels, each one word, and not a flat run.
/// A u8 x 4 fill took 27 us against 31, and a u16 x 4 one 46 against 51.
constexpr bool masks_whole_pixels(int channels, int element_bytes) {
  return channels == 4 && channels * element_bytes <= masked_access_bytes;
}

/// The side of the square that a block transposes, in pixels: as large as 24 KB allows. A u16 x 3
/// region took 44 us at 64 and 48 at 32; a u16 one 17 at 64 and 20 at 128.
constexpr int transpose_side(int pixel_bytes) {
  int side = 128;
  while (side * side * pixel_bytes > (24 << 10) && side > 16) {
    side /= 2;
  }
  return side;
}

/// The rows of it that a block takes at a time. A u8 region took 10.9 us with 8, and 12 with 4
/// or 16.
constexpr int transpose_rows_at_once(int side) {
  return greatest(side / 16, 4);
}

/// A block of a batch has to find and load its item, so in a large batch it takes several blocks'
/// work. The kernel for 64 crops took 24.1 us with one, 23.2 with two and 23.8 with three.
constexpr std::uint32_t batch_share(std::uint64_t blocks) {
  return blocks >= 4096 ? 2 : 1;
}

/// A stream keeps its workspace, so a batch's table of more than this is not put there.
inline constexpr std::size_t batch_workspace_bytes = std::size_t{256} << 10;

// Reductions.

/// Eight warps: a block's merge stays short, and the last block has few partial results to merge.
inline constexpr int reduce_threads = 256;

/// As many blocks as are resident at once, at 48 registers a thread of a multiprocessor's 65536:
/// five on an H100. A 2160p frame of bytes then takes one round of loads, and larger inputs loop
/// instead of leaving more partial results.
inline int resident_reduce_blocks(const DeviceProperties& device) {
  const int threads = least(device.max_threads_per_multiprocessor, 65536 / 48);
  return device.multiprocessors * greatest(threads / reduce_threads, 1);
}

/// About 64 bytes in flight for each thread, which is several times what hides memory's latency.
constexpr int reduce_packs_per_thread(int bytes_per_pack) {
  return bytes_per_pack <= 20 ? 4 : (bytes_per_pack <= 40 ? 2 : 1);
}

/// Keeps the blocks for a region's ragged row ends to about a tenth of the grid.
inline constexpr int reduce_edge_units_per_thread = 4;

/// Each stream's room for partial results: a full grid of small states, 512 of the largest.
inline constexpr std::size_t reduce_scratch_bytes = std::size_t{64} << 10;

/// One block reduces a row, and this many threads cover 2160p bytes in one round of loads.
inline constexpr int row_threads = 128;

/// A block reduces a strip of columns alone, so it is as large as 32 KB of shared states allows.
constexpr int column_threads(std::size_t state_bytes) {
  return state_bytes <= 32 ? 1024 : (state_bytes <= 64 ? 512 : 256);
}

/// A strip is about a memory sector wide: no bytes are wasted, and there are many strips.
constexpr int columns_per_block(int pixel_bytes) {
  return pixel_bytes <= 1 ? 32 : (pixel_bytes <= 3 ? 16 : 8);
}

/// The loads that a thread walking down a column keeps in flight.
inline constexpr int rows_at_once = 8;

/// Every block of an integral walks whole rows, so wide blocks take fewer steps.
inline constexpr int integral_threads = 256;

}  // namespace detail::tuning
PITCHMAT_END_NAMESPACE
