#pragma once

#include <cstddef>

#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::tuning {

/// Eight warps: a block's merge stays short, and the last block has few partial results to merge.
inline constexpr int reduce_threads = 256;

/// As many as are resident at once at 48 registers a thread. A 2160p frame of bytes then takes one
/// round of loads, and larger inputs loop instead of leaving more partial results.
inline constexpr int reduce_blocks_per_multiprocessor = 5;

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
