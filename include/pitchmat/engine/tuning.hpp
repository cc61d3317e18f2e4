#pragma once

#include <cstddef>

#include "pitchmat/core/config.hpp"

// Times are for 3840x2160 on an H100 unless they say otherwise. No value here changes a result.

PITCHMAT_BEGIN_NAMESPACE
namespace detail::tuning {

/// The widest load or store that a thread can make.
inline constexpr int access_bytes = 16;

/// The widest XOR. With 16-byte packs each takes two, and a warp's first and second then share
/// every sector: a u8 masked copy took 15.2 us against 12.9.
inline constexpr int masked_access_bytes = 8;

/// 256 was within 2% on every plain operation, and leaves small matrices with fewer blocks.
inline constexpr int threads_per_block = 128;

/// About 64 bytes a thread. Four packs of a u8 exp took 9.3 us against 7.6 for two; one pack of
/// a u8 to f32 conversion at 1080p took 5.3 us against 4.9.
constexpr int packs_per_thread(int bytes_per_pack) {
  if (bytes_per_pack <= 16) {
    return 4;
  }
  return bytes_per_pack <= 64 ? 2 : 1;
}

/// Four was no faster on regions.
inline constexpr int edge_units_per_thread = 2;

/// Two took 47.2 us against 44.8 on u8 x 3. More would only lengthen the code.
inline constexpr int resized_pixels_per_pack = 4;

/// How many neighbouring packs of a row a warp takes when it reads down columns. An f32 transpose
/// took 58.7 us with one and 25.9 with four; a u8 one took 10.4 with four and 13.1 with eight.
inline constexpr unsigned packs_across_a_band = 4;

/// What the start of a long row's body is aligned to: a cache line. A masked f64 copy of a region
/// took 75.7 us at 32 bytes and 66.5 at 128. At 256, the longer edges cost a u8 x 3 fill 2%.
inline constexpr std::size_t line_bytes = 128;

}  // namespace detail::tuning
PITCHMAT_END_NAMESPACE
