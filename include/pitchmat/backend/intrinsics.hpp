#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "pitchmat/core/builtins.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/saturate.hpp"

// Instructions that C++ has no operator for, each beside its host twin. A card that lacks the
// instruction runs the twin.

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

/// The high half of the 128-bit product.
PITCHMAT_HD inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<std::uint64_t>((static_cast<UInt128>(a) * b) >> 64);
#endif
}

/// The 32 bits that start `bits` bits into `low`, continuing in `high`. `bits` counts modulo 32.
PITCHMAT_HD inline std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high,
                                              std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, bits);
#else
  return static_cast<std::uint32_t>(((std::uint64_t{high} << 32) | low) >> (bits % 32));
#endif
}

/// `sum` plus the products of four pairs of bytes of type `T`.
template <class T>
PITCHMAT_HD std::int32_t dot_of_bytes(std::uint32_t a, std::uint32_t b, std::int32_t sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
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

/// `sum` plus the products of the two halves of `halves` with the two low, or `High`, bytes of
/// `bytes`.
template <bool High = false>
PITCHMAT_HD std::uint32_t dot_of_halves(std::uint32_t halves, std::uint32_t bytes,
                                        std::uint32_t sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return High ? __dp2a_hi(halves, bytes, sum) : __dp2a_lo(halves, bytes, sum);
#else
  bytes >>= High ? 16 : 0;
  return sum + ((halves & 0xFFFF) * (bytes & 0xFF)) + ((halves >> 16) * ((bytes >> 8) & 0xFF));
#endif
}

/// Four bytes out of the eight of `low` and `high`. Each hexadecimal digit of `picks`, from 0 to 7,
/// picks one.
PITCHMAT_HD inline std::uint32_t permute_bytes(std::uint32_t low, std::uint32_t high,
                                               std::uint32_t picks) {
#ifdef __CUDA_ARCH__
  // As an instruction, or the compiler makes masks and shifts of it, and repeats those at each use.
  std::uint32_t result;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(picks));
  return result;
#else
  const std::uint64_t all = (std::uint64_t{high} << 32) | low;
  return static_cast<std::uint32_t>(((all >> (8 * (picks & 7))) & 0xFF) |
                                    (((all >> (8 * ((picks >> 4) & 7))) & 0xFF) << 8) |
                                    (((all >> (8 * ((picks >> 8) & 7))) & 0xFF) << 16) |
                                    ((all >> (8 * ((picks >> 12) & 7))) << 24));
#endif
}

/// 0xFF in place of each byte that is not zero.
PITCHMAT_HD inline std::uint32_t nonzero_bytes(std::uint32_t word) {
  const std::uint32_t signs = ((word & 0x7F7F7F7F) + 0x7F7F7F7F) | word;
#ifdef __CUDA_ARCH__
  return permute_bytes(signs, 0, 0xBA98);  // A digit of 8 or more repeats its byte's sign.
#else
  return ((signs >> 7) & 0x01010101) * 0xFF;
#endif
}

/// The greater or the lesser in each half of two words, taken as 16-bit integers with the sign of
/// `T`.
template <class T, bool Greater>
PITCHMAT_HD std::uint32_t extreme_of_halves(std::uint32_t a, std::uint32_t b) {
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

/// The same for three words of unsigned halves, which is one instruction from compute
/// capability 9.0 and CUDA 12.
template <bool Greater>
PITCHMAT_HD std::uint32_t extreme_of_halves(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
  return Greater ? __vimax3_u16x2(a, b, c) : __vimin3_u16x2(a, b, c);
#else
  return extreme_of_halves<std::uint16_t, Greater>(extreme_of_halves<std::uint16_t, Greater>(a, b),
                                                   c);
#endif
}

/// Tells the device's compiler what it cannot see through an instruction.
PITCHMAT_HD inline void assume([[maybe_unused]] bool holds) {
#ifdef __CUDA_ARCH__
  __builtin_assume(holds);
#endif
}

/// An address in a kernel's argument, for a choice between it and another. Given such a choice as
/// it stands, nvcc 11.8 always reads the argument.
template <class T>
PITCHMAT_HD const T* generic_address(const T* in_argument) {
#if defined(__CUDA_ARCH__) && __CUDACC_VER_MAJOR__ < 12
  asm("" : "+l"(in_argument));
#endif
  return in_argument;
}

/// Four floats in a word, each as `saturate_cast` makes a byte of it.
PITCHMAT_HD inline std::uint32_t saturate_to_bytes(const float* values) {
  std::uint32_t word = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 720
  // ptxas makes one instruction of each pack and its two conversions.
  PITCHMAT_UNROLL
  for (int i = 2; i >= 0; i -= 2) {
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(word)
        : "r"(__float2int_rn(values[i + 1])), "r"(__float2int_rn(values[i])));
  }
#else
  PITCHMAT_UNROLL
  for (int i = 0; i < 4; ++i) {
    word |= std::uint32_t{saturate_cast<std::uint8_t>(values[i])} << (8 * i);
  }
#endif
  return word;
}

/// The same for four integers.
PITCHMAT_HD inline std::uint32_t saturate_to_bytes(const std::int32_t* values) {
  std::uint32_t word = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 720
  PITCHMAT_UNROLL
  for (int i = 2; i >= 0; i -= 2) {
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(word)
        : "r"(values[i + 1]), "r"(values[i]));
  }
#else
  PITCHMAT_UNROLL
  for (int i = 0; i < 4; ++i) {
    word |= std::uint32_t{saturate_cast<std::uint8_t>(values[i])} << (8 * i);
  }
#endif
  return word;
}

/// The conversion from 32 bits. Given a narrower integer the compiler picks a slower instruction.
PITCHMAT_HD inline float int_to_float(std::int32_t value) {
#ifdef __CUDA_ARCH__
  float result;
  asm("cvt.rn.f32.s32 %0, %1;" : "=f"(result) : "r"(value));
  return result;
#else
  return static_cast<float>(value);
#endif
}

/// The factors by which `add_weighted_byte` wants its weights multiplied, and its sums afterwards.
inline constexpr float byte_weight_scale = 0x1p126F;
inline constexpr float byte_sum_scale = 0x1p23F;

/// `sum` plus a weight times byte `index` of a word, rounded once. The device reads the byte as a
/// subnormal float, which needs no conversion; as an instruction, that survives --use_fast_math.
PITCHMAT_HD inline float add_weighted_byte(float sum, float weight, std::uint32_t word, int index) {
  const std::uint32_t byte = permute_bytes(word, 0, 0x4440 + index);
#ifdef __CUDA_ARCH__
  asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(sum) : "f"(weight), "f"(__uint_as_float(byte)));
  return sum;
#else
  return std::fma(weight / byte_weight_scale / byte_sum_scale, static_cast<float>(byte), sum);
#endif
}

/// `value` / 256, rounded to the nearest integer and ties to even, for a `value` from 0 to 2^23.
/// The device reads it as a subnormal float, and multiplies.
PITCHMAT_HD inline std::int32_t divide_by_256(std::int32_t value) {
#ifdef __CUDA_ARCH__
  float result;
  asm("mul.rn.f32 %0, %1, 0f3B800000;" : "=f"(result) : "f"(__int_as_float(value)));
  return __float_as_int(result);
#else
  return (value + 127 + ((value >> 8) & 1)) >> 8;
#endif
}

/// The greatest integer that is not above `x`, for |x| < 2^22. Any other `x`, NaN too, gives an
/// integer outside that range. `fraction` is set to the rest. The device only adds.
PITCHMAT_HD inline int floor_of_small(float x, float& fraction) {
#ifdef __CUDA_ARCH__
  const float shifted = __fadd_rd(x, 0x1.8p23F);
  asm("sub.rn.f32 %0, %1, %2;" : "=f"(fraction) : "f"(x), "f"(__fadd_rn(shifted, -0x1.8p23F)));
  return static_cast<int>(__float_as_uint(shifted) - 0x4B400000U);
#else
  const bool in_range = std::abs(x) < 0x1p22F;
  fraction = in_range ? x - std::floor(x) : 0;
  return in_range ? static_cast<int>(std::floor(x)) : 1 << 22;
#endif
}

/// 2^x. For a float the device's is within 2 ulps, and 0 where it would be subnormal.
template <class Real>
PITCHMAT_HD Real approximate_exp2(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
  {
    return std::exp2(x);
  }
}

/// log2(x). For a normal float the device's is within 2^-22, or 2 ulps where that is more.
template <class Real>
PITCHMAT_HD Real approximate_log2(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
  {
    return std::log2(x);
  }
}

/// 1 / x. For a normal float the device's is within 1 ulp.
template <class Real>
PITCHMAT_HD Real approximate_reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else
#endif
  {
    return 1 / x;
  }
}

/// The correctly rounded square root of a whole number from 0 to 2^64. For a float the device then
/// needs none of the branches that `sqrt` has for very small and very large values.
template <class Real>
PITCHMAT_HD Real sqrt_of_integer(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(x, 1)));
    const float estimate = __fmul_rn(x, inverse);
    return __fmaf_rn(__fmaf_rn(-estimate, estimate, x), __fmul_rn(0.5F, inverse), estimate);
  } else
#endif
  {
    return std::sqrt(x);
  }
}

/// cos(pi * x). The device's needs no FP64 for a float, and may differ from the host's in its last
/// digits.
template <class Real>
PITCHMAT_HD Real cos_pi(Real x) {
#ifdef __CUDA_ARCH__
  return cospi(x);
#else
  return static_cast<Real>(std::cos(3.141592653589793 * x));
#endif
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
