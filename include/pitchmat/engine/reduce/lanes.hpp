#pragma once

#include <cstdint>
#include <type_traits>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"

// Arithmetic on the small integers in a word, which compilers do not find by themselves.

PITCHMAT_BEGIN_NAMESPACE
namespace detail::lanes {

/// `sum` plus the products of four pairs of bytes of type `T`.
template <class T>
PITCHMAT_HD std::int32_t dot(std::uint32_t a, std::uint32_t b, std::int32_t sum) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_signed_v<T>) {
    return __dp4a(static_cast<int>(a), static_cast<int>(b), sum);
  } else {
    return static_cast<std::int32_t>(__dp4a(a, b, static_cast<unsigned>(sum)));
  }
#else
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<T>(a >> shift) * static_cast<T>(b >> shift);
  }
  return sum;
#endif
}

/// The greater or the lesser in each half, as 16-bit integers with the sign of `T`.
template <class T, bool Greater>
PITCHMAT_HD std::uint32_t extreme(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_signed_v<T>) {
    return Greater ? __vmaxs2(a, b) : __vmins2(a, b);
  } else {
    return Greater ? __vmaxu2(a, b) : __vminu2(a, b);
  }
#else
  using Lane = std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>;
  const auto pick = [](std::uint32_t p, std::uint32_t q) {
    return ((static_cast<Lane>(p) < static_cast<Lane>(q)) == Greater ? q : p) & 0xFFFF;
  };
  return pick(a, b) | (pick(a >> 16, b >> 16) << 16);
#endif
}

/// The greatest or the least of 8-bit or 16-bit integers that fill whole words. The high byte
/// decides between two halves, so a word is compared as it is and again one byte up.
template <bool Greater, class T, int N>
PITCHMAT_HD T extreme_of(const Pack<T, N>& pack) {
  std::uint32_t best = pack.bits[0];
  PITCHMAT_UNROLL
  for (int i = 0; i < Pack<T, N>::registers; ++i) {
    best = i == 0 ? best : extreme<T, Greater>(best, pack.bits[i]);
    if constexpr (sizeof(T) == 1) {
      best = extreme<T, Greater>(best, pack.bits[i] << 8);
    }
  }
  return static_cast<T>(extreme<T, Greater>(best, best << 16) >> (32 - (8 * sizeof(T))));
}

}  // namespace detail::lanes
PITCHMAT_END_NAMESPACE
