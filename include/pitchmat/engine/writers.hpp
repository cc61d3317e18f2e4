#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/engine/tuning.hpp"

// A destination as a kernel sees it. Every writer has a reader's Value, channels, longest_pack,
// unit_bytes, fetch and aligned, and
//   anchor()                            the rows whose alignment the packs follow
//   store<N, How>(y, x, fetched, pack)  writes N units

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

template <class T, int K>
struct MatrixWriter : Units<unsigned char, T, K> {
  [[nodiscard]] Anchor anchor() const {
    return {reinterpret_cast<std::uintptr_t>(this->data), this->pitch, this->unit_bytes};
  }

  template <int N, Access>
  [[nodiscard]] PITCHMAT_HD Nothing fetch(int /*y*/, std::int64_t /*x*/) const {
    return {};
  }

  template <int N, Access How>
  PITCHMAT_HD void store(int y, std::int64_t x, Nothing /*fetched*/,
                         const Pack<T, N * K>& pack) const {
    pack.template store<How>(this->address(y, x));
  }

  /// Writes the elements whose bits are set in `chosen`, one at a time.
  template <int N>
  PITCHMAT_HD void store_chosen(int y, std::int64_t x, const Pack<T, N * K>& pack,
                                const bool (&chosen)[N * K]) const {
    unsigned char* to = this->address(y, x);
    PITCHMAT_UNROLL
    for (int i = 0; i < N * K; ++i) {
      if (chosen[i]) {
        store_word(to + (i * sizeof(T)), pack.template read<sizeof(T)>(i));
      }
    }
  }
};

/// Flips bits of a word and leaves its others to whoever else is writing them.
template <int Bytes>
PITCHMAT_HD void flip_bits(unsigned char* at, const Word<Bytes>& word) {
  const auto bits = bit_cast<Bits<Bytes>>(word);
#ifdef __CUDA_ARCH__
  if constexpr (Bytes == 8) {
    asm volatile("red.global.xor.b64 [%0], %1;" ::"l"(at), "l"(bits));
  } else {
    asm volatile("red.global.xor.b32 [%0], %1;" ::"l"(at), "r"(bits));
  }
#else
  __atomic_fetch_xor(reinterpret_cast<Bits<Bytes>*>(at), bits, __ATOMIC_RELAXED);
#endif
}

/// Writes where a mask is not zero, and never stores to the other pixels: another stream may be
/// writing those.
template <class Writer, class Mask>
struct MaskedWriter {
  using Value = typename Writer::Value;
  static constexpr int channels = Writer::channels;
  static constexpr int unit_bytes = (2 * Writer::unit_bytes) + Mask::unit_bytes;
  static constexpr int longest_pack = least(Writer::longest_pack, Mask::longest_pack);

  template <int N>
  using Values = Pack<Value, N * channels>;

  /// Small elements are too many to store singly, so a mixed pack changes them by XOR in words.
  template <int N>
  static constexpr bool by_xor = N > 1 &&
                                 sizeof(Value) <= tuning::widest_element_to_xor&& Values<N>::word >=
                                     4;

  template <int N>
  struct Fetched {
    FetchedBy<Mask, N> mask;
    Values<N> old;
  };

  Writer writer;
  Mask mask;

  [[nodiscard]] Anchor anchor() const { return writer.anchor(); }

  template <int N>
  [[nodiscard]] bool aligned(int y, std::int64_t x) const {
    return mask.template aligned<N>(y, x);
  }

  template <int N, Access How>
  [[nodiscard]] PITCHMAT_HD Fetched<N> fetch(int y, std::int64_t x) const {
    Fetched<N> result{mask.template fetch<N, How>(y, x), {}};
    if constexpr (by_xor<N>) {
      result.old = Values<N>::template load<Access::aligned>(writer.address(y, x));
    }
    return result;
  }

  template <int N, Access How>
  PITCHMAT_HD void store(int y, std::int64_t x, const Fetched<N>& fetched,
                         const Values<N>& pack) const {
    bool chosen[N * channels];
    bool all = true;
    PITCHMAT_UNROLL
    for (int i = 0; i < N * channels; ++i) {
      chosen[i] = channel_of(mask.template at<N>(fetched.mask, i / channels), i % channels) != 0;
      all &= chosen[i];
    }
    if (all) {
      writer.template store<N, How>(y, x, {}, pack);
    } else if constexpr (by_xor<N>) {
      store_by_xor<N>(writer.address(y, x), fetched.old, pack, chosen);
    } else {
      writer.template store_chosen<N>(y, x, pack, chosen);
    }
  }

 private:
  template <int N>
  static PITCHMAT_HD void store_by_xor(unsigned char* to, const Values<N>& old,
                                       const Values<N>& pack, const bool (&chosen)[N * channels]) {
    using Lane = Bits<sizeof(Value)>;
    Pack<Lane, N * channels> change{};
    PITCHMAT_UNROLL
    for (int i = 0; i < N * channels; ++i) {
      change.set(i, chosen[i] ? highest<Lane> : Lane{0});
    }
    PITCHMAT_UNROLL
    for (int i = 0; i < Values<N>::registers; ++i) {
      change.bits[i] &= old.bits[i] ^ pack.bits[i];
    }
    constexpr int size = least(Values<N>::word, 8);
    PITCHMAT_UNROLL
    for (int i = 0; i < Values<N>::bytes / size; ++i) {
      const Word<size> word = change.template read<size>(i);
      if (bit_cast<Bits<size>>(word) != 0) {
        flip_bits(to + (std::ptrdiff_t{i} * size), word);
      }
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
