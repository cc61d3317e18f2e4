#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/engine/tuning.hpp"

// A destination as a kernel sees it. A writer has what a reader has, less `at`; its anchor is what
// the packs follow, its `fetch` loads what a store will need, and
//   store<N, How>(y, x, fetched, values)   writes N units

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// What a writer stores, from what a reader fetched.
template <int N, class Writer, class Reader, class T = typename Writer::Value>
PITCHMAT_HD auto values_for(const Writer& /*writer*/, const Reader& reader,
                            const FetchedBy<Reader, N>& fetched) {
  return pack_units<T, Writer::channels, N>(reader, fetched);
}

template <class T, int K>
struct MatrixWriter : Units<unsigned char, T, K> {
  static constexpr unsigned walk = 0;
  static constexpr bool interleaved = true;

  template <int N, Access>
  [[nodiscard]] PITCHMAT_HD Nothing fetch(int /*y*/, std::int64_t /*x*/) const {
    return {};
  }

  template <int N, Access How>
  PITCHMAT_HD void store(int y, std::int64_t x, Nothing /*fetched*/,
                         const Pack<T, N * K>& pack) const {
    pack.template store<How>(this->address(y, x));
  }

  [[nodiscard]] PITCHMAT_HD unsigned char* element(int y, std::int64_t x, int index) const {
    return this->address(y, x) + (index * sizeof(T));
  }
};

/// Each of `K` channels goes to rows of its own.
template <class T, int K>
struct PlanesWriter : Unconstrained {
  using Value = T;
  static constexpr int channels = K;
  static constexpr int unit_bytes = K * static_cast<int>(sizeof(T));
  static constexpr int longest_pack = units_per_pack(sizeof(T));
  static constexpr bool interleaved = false;

  Units<unsigned char, T, 1> planes[K];

  [[nodiscard]] Anchor anchor() const { return planes[0].anchor(); }

  template <int N, Access>
  [[nodiscard]] PITCHMAT_HD Nothing fetch(int /*y*/, std::int64_t /*x*/) const {
    return {};
  }

  template <int N, Access How>
  PITCHMAT_HD void store(int y, std::int64_t x, Nothing /*fetched*/,
                         const Pack<T, N * K>& values) const {
    PITCHMAT_UNROLL
    for (int c = 0; c < K; ++c) {
      Pack<T, N> plane{};
      PITCHMAT_UNROLL
      for (int i = 0; i < N; ++i) {
        plane.set(i, values.get((i * K) + c));
      }
      // The packs follow the first plane, and another may lie differently.
      if (c == 0 || planes[c].template aligned<N>(y, x)) {
        plane.template store<How>(planes[c].address(y, x));
      } else {
        plane.template store<Access::narrow>(planes[c].address(y, x));
      }
    }
  }

  [[nodiscard]] PITCHMAT_HD unsigned char* element(int y, std::int64_t x, int index) const {
    return planes[index % K].address(y, x + (index / K));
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

/// Whether a condition holds in every thread of the warp that is here. Only ever a hint: the host
/// answers for one thread.
PITCHMAT_HD inline bool across_warp(bool condition) {
#ifdef __CUDA_ARCH__
  return __all_sync(__activemask(), condition) != 0;
#else
  return condition;
#endif
}

/// Writes where a mask is not zero, and never stores to the other pixels: another stream may be
/// writing those.
template <class Writer, class Mask>
struct MaskedWriter {
  using Value = typename Writer::Value;
  static constexpr int channels = Writer::channels;
  static constexpr int unit_bytes = (2 * Writer::unit_bytes) + Mask::unit_bytes;
  static constexpr int longest_pack =
      least(greatest(1, Writer::longest_pack* tuning::masked_access_bytes / tuning::access_bytes),
            Mask::longest_pack);
  static constexpr unsigned walk = Mask::walk;

  template <int N>
  using Values = Pack<Value, N * channels>;

  Writer writer;
  Mask mask;

  [[nodiscard]] Anchor anchor() const { return writer.anchor(); }

  template <int N>
  [[nodiscard]] bool aligned(int y, std::int64_t x) const {
    return mask.template aligned<N>(y, x);
  }

  template <int N, Access How>
  [[nodiscard]] PITCHMAT_HD FetchedBy<Mask, N> fetch(int y, std::int64_t x) const {
    return mask.template fetch<N, How>(y, x);
  }

  template <int N, Access How>
  PITCHMAT_HD void store(int y, std::int64_t x, const FetchedBy<Mask, N>& fetched,
                         const Values<N>& values) const {
    using Lane = Bits<sizeof(Value)>;
    Pack<Lane, N * channels> chosen{};
    bool all = true;
    bool any = false;
    PITCHMAT_UNROLL
    for (int i = 0; i < N * channels; ++i) {
      const bool set = channel_of(mask.template at<N>(fetched, i / channels), i % channels) != 0;
      chosen.set(i, set ? highest<Lane> : Lane{0});
      all &= set;
      any |= set;
    }
    if constexpr (Writer::interleaved && N > 1 && Values<N>::word >= 4) {
      // A store and an XOR that meet in one sector take several times as long as two XORs.
      if (across_warp(all)) {
        writer.template store<N, How>(y, x, {}, values);
      } else if (any) {
        store_by_xor(writer.address(y, x), values, chosen);
      }
    } else if (all) {
      writer.template store<N, How>(y, x, {}, values);
    } else {
      PITCHMAT_UNROLL
      for (int i = 0; i < N * channels; ++i) {
        if (chosen.get(i) != 0) {
          store_word(writer.element(y, x, i), values.template read<sizeof(Value)>(i));
        }
      }
    }
  }

 private:
  /// Changes the chosen elements in whole words, which is faster than storing each.
  template <class Elements, class Lanes>
  static PITCHMAT_HD void store_by_xor(unsigned char* to, const Elements& values, Lanes change) {
    const Elements old = Elements::template load<Access::aligned>(to);
    PITCHMAT_UNROLL
    for (int i = 0; i < Elements::registers; ++i) {
      change.bits[i] &= old.bits[i] ^ values.bits[i];
    }
    constexpr int size = least(Elements::word, 8);
    PITCHMAT_UNROLL
    for (int i = 0; i < Elements::bytes / size; ++i) {
      flip_bits(to + (std::ptrdiff_t{i} * size), change.template read<size>(i));
    }
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
