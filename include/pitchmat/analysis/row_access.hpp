#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/pack_access.hpp"

// Packs at any place in a row, for kernels whose threads lie on a grid of their own and so cannot
// follow a matrix's alignment. Nothing outside the row is read or written.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The `N` elements from `x` on, loaded singly. One that is outside the row is that of the nearest
/// end.
template <int N, class T>
PITCHMAT_HD Pack<T, N> load_singly_from_row(const T* row, int x, int width) {
  using P = Pack<T, N>;
  // A register at a time, moving the earlier ones down. Unrolled, this rare path would set the
  // number of registers for the whole kernel.
  constexpr int in_register = 4 / P::element;
  static_assert(P::element <= 4 && N % in_register == 0);
  // Nothing starts at zero, for the sake of the fault that scripts/check_sass.py describes.
  P pack;
  PITCHMAT_UNROLL
  for (std::uint32_t& word : pack.bits) {
    word = ~0U;
  }
  PITCHMAT_NO_UNROLL
  for (int first = x; first < x + N; first += in_register) {
    Pack<T, in_register> next{};
    PITCHMAT_UNROLL
    for (int i = 0; i < in_register; ++i) {
      next.set(i, row[greatest(least(first + i, width - 1), 0)]);
    }
    PITCHMAT_UNROLL
    for (int i = 0; i < P::registers; ++i) {
      pack.bits[i] = i + 1 < P::registers ? pack.bits[(i + 1) % P::registers] : next.bits[0];
    }
  }
  return pack;
}

/// The same, as whole words where they lie in the row.
template <int N, class T>
PITCHMAT_HD Pack<T, N> load_from_row(const T* row, int x, int width) {
  using P = Pack<T, N>;
  constexpr int margin = (P::word / P::element) - 1;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(row);
  const std::ptrdiff_t offset = std::ptrdiff_t{x} * P::element;
  // Shifting words of 4 bytes costs less than this branch.
  if constexpr (P::word > 4) {
    if ((reinterpret_cast<std::uintptr_t>(row) + offset) % P::word == 0 && x >= 0 &&
        x <= width - N) {
      return load_pack<P, AccessMode::aligned>(bytes + offset);
    }
  }
  if (x >= margin && x <= width - N - margin) {
    return load_pack<P, AccessMode::shifted>(bytes + offset);
  }
  return load_singly_from_row<N>(row, x, width);
}

/// Stores as much of a pack at `x` as lies in the row. `x` is not negative.
template <class T, int N>
PITCHMAT_HD void store_to_row(T* row, int x, int width, const Pack<T, N>& pack) {
  using P = Pack<T, N>;
  const int left = width - x;
  if (left <= 0) {
    return;
  }
  auto* const to = reinterpret_cast<unsigned char*>(row + x);
  const auto address = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(to));
  if (left >= N && address % P::word == 0) {
    store_words<P::word>(to, pack);
  } else if (left >= N && P::element == 1) {
    // Whole registers go to the aligned words inside, and four single bytes to the two ends.
    const std::uint32_t head = (0 - address) % 4;
    PITCHMAT_UNROLL
    for (int i = 0; i + 1 < P::registers; ++i) {
      backend::store_word(
          to + head + (std::ptrdiff_t{4} * i),
          Word<4>{{backend::funnel_shift(pack.bits[i], pack.bits[i + 1], 8 * head)}});
    }
    PITCHMAT_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      const std::uint32_t word = i < head ? pack.bits[0] : pack.bits[P::registers - 1];
      to[i < head ? i : P::bytes - 4 + i] = static_cast<unsigned char>(word >> (8 * i));
    }
  } else {
    PITCHMAT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < left) {
        row[x + i] = pack.get(i);
      }
    }
  }
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
