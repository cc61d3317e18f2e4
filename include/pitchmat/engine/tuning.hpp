#pragma once

#include <cstddef>

#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::tuning {

/// The widest load or store that a thread can make.
inline constexpr int access_bytes = 16;

inline constexpr int threads_per_block = 128;

constexpr int packs_per_thread(int bytes_per_pack) {
  return bytes_per_pack <= 16 ? 4 : (bytes_per_pack <= 64 ? 2 : 1);
}

inline constexpr int edge_units_per_thread = 2;

inline constexpr int resized_pixels_per_pack = 4;

inline constexpr std::size_t sector_bytes = 32;

inline constexpr std::size_t widest_element_to_xor = 2;

}  // namespace detail::tuning
PITCHMAT_END_NAMESPACE
