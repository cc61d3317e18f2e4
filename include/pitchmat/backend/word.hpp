#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pitchmat/core/builtins.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"

// A word of 1 to 16 bytes, and the single instructions that move one. Every address has to be a
// multiple of the word's size, which UndefinedBehaviorSanitizer checks on the host back end.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The unsigned integer of that size.
template <std::size_t Bytes>
using Bits = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

template <int Bytes>
struct PITCHMAT_RAW_MEMORY(Bytes) Word {
  Bits<least(Bytes, 4)> parts[divide_up(Bytes, 4)];
};

namespace backend {

/// Where a kernel's pointer leads. The compiler makes faster code when it is told.
enum class AddressSpace : std::uint8_t { global, shared };

template <int Bytes, AddressSpace Where = AddressSpace::global>
PITCHMAT_HD Word<Bytes> load_word(const unsigned char* from) {
#ifdef __CUDA_ARCH__
  __builtin_assume(Where == AddressSpace::global ? __isGlobal(from) : __isShared(from));
  if constexpr (Bytes == 16) {
    // CUDA 11 overlooks a use inside braces.
    [[maybe_unused]] const uint4 word = *reinterpret_cast<const uint4*>(from);
    return {{word.x, word.y, word.z, word.w}};
  } else
#endif
  {
    return *reinterpret_cast<const Word<Bytes>*>(from);
  }
}

template <AddressSpace Where = AddressSpace::global, int Bytes>
PITCHMAT_HD void store_word(unsigned char* to, const Word<Bytes>& word) {
#ifdef __CUDA_ARCH__
  // Wide global stores are written as instructions. Given a branch that may store the same elements
  // singly, the compiler otherwise merges the two paths and splits the wide store.
  if constexpr (Where == AddressSpace::global && Bytes == 16) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word.parts[0]),
                 "r"(word.parts[1]), "r"(word.parts[2]), "r"(word.parts[3]));
  } else if constexpr (Where == AddressSpace::global && Bytes == 8) {
    asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(to), "r"(word.parts[0]),
                 "r"(word.parts[1]));
  } else if constexpr (Bytes == 16) {
    *reinterpret_cast<uint4*>(to) = {word.parts[0], word.parts[1], word.parts[2], word.parts[3]};
  } else
#endif
  {
    *reinterpret_cast<Word<Bytes>*>(to) = word;
  }
}

/// Starts to copy 16 bytes from global to shared memory. From compute capability 8.0 they pass
/// through no register, so a thread can have any number on their way.
PITCHMAT_HD inline void start_copy_to_shared(unsigned char* to, const unsigned char* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<std::uint32_t>(__cvta_generic_to_shared(to))),
               "l"(from)
               : "memory");
#else
  store_word<AddressSpace::shared>(to, load_word<16>(from));
#endif
}

/// How much of a row a warp covers with `start_warp_copies`.
inline constexpr int warp_copy_bytes = 3 * 512;

/// A lane's part in the same for the rows of a tile. In each row it copies the words that lie 0,
/// 512 and 1024 bytes on, if that is less than `length`, which is above 0. The rows go to `shared`
/// at offsets from `at` until `end`. The cache is asked for whole lines, which the next tile then
/// finds.
PITCHMAT_HD inline void start_warp_copies(unsigned char* shared, int at, int step, int end,
                                          const unsigned char* from, std::uint64_t from_step,
                                          int length) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto base = static_cast<int>(__cvta_generic_to_shared(shared));
  PITCHMAT_NO_UNROLL
  for (int to = base + at; to < base + end; to += step, from += from_step) {
    asm volatile(
        "{ .reg .pred p, q; setp.gt.s32 p, %2, 512; setp.gt.s32 q, %2, 1024;"
        "cp.async.cg.shared.global.L2::128B [%0], [%1], 16;"
        "@p cp.async.cg.shared.global.L2::128B [%0+512], [%1+512], 16;"
        "@q cp.async.cg.shared.global.L2::128B [%0+1024], [%1+1024], 16; }" ::"r"(to),
        "l"(from), "r"(length)
        : "memory");
  }
#else
  for (std::uint64_t row = 0; at < end; at += step, row += from_step) {
    for (int i = 0; i < least(length, warp_copy_bytes); i += 512) {
      start_copy_to_shared(shared + (at + i), from + row + i);
    }
  }
#endif
}

/// Waits for the copies that this thread has started.
PITCHMAT_HD inline void finish_copies_to_shared() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Asks the second-level cache for the global memory at an address. The host reads the byte, so
/// that AddressSanitizer checks it.
PITCHMAT_HD inline void prefetch(std::uintptr_t address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
  [[maybe_unused]] const unsigned char byte = *bit_cast<const volatile unsigned char*>(address);
#endif
}

/// An atomic XOR in global memory. It leaves the word's other bits to whoever else is writing them.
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
  builtin::fetch_xor(reinterpret_cast<Bits<Bytes>*>(at), bits);
#endif
}

}  // namespace backend
}  // namespace detail
PITCHMAT_END_NAMESPACE
