#pragma once

#include <cstdint>
#include <type_traits>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"

// Declared, not included: CUDA's headers for these are slow to compile and absent on the host.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Rounds once, half to even, to a 16-bit float with this many stored fraction bits.
template <int Fraction>
PITCHMAT_HD std::uint16_t round_to_16_bits(double value) {
  constexpr int bias = (1 << (14 - Fraction)) - 1;
  constexpr std::uint64_t infinity = std::uint64_t{(2 * bias) + 1} << Fraction;
  constexpr std::uint64_t one = std::uint64_t{1} << 52;
  const auto bits = bit_cast<std::uint64_t>(value);
  const std::uint64_t sign = (bits >> 48) & 0x8000;
  const int exponent = static_cast<int>((bits >> 52) & 0x7FF) - 1023;
  const std::uint64_t significand = (bits & (one - 1)) | one;
  if (exponent == 1024 && significand != one) {
    return 0x7FFF;
  }
  const int kept_exponent = greatest(exponent, 1 - bias);
  const int dropped = least(52 - Fraction + kept_exponent - exponent, 63);
  const std::uint64_t odd = (significand >> dropped) & 1;
  const std::uint64_t rounded =
      (significand + (std::uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
  // The leading one of `rounded` lands in the exponent field, and so does a carry.
  const auto field = static_cast<std::uint64_t>(kept_exponent + bias - 1) << Fraction;
  return static_cast<std::uint16_t>(sign | least(field + rounded, infinity));
}

/// A float or double that rounds to 16 bits as `value` itself would.
template <class From>
PITCHMAT_HD auto before_rounding(From value) {
  if constexpr (std::is_same_v<From, float> || sizeof(From) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<From> && sizeof(From) == 8) {
    // The bits that a double would lose are kept as one sticky bit.
    const bool exact = value / (From{1} << 53) == 0 || (value & 0x7FF) == 0;
    return static_cast<double>(exact ? value : (value & ~From{0x7FF}) | 0x800);
  } else {
    return static_cast<double>(value);
  }
}

struct HalfFormat {
  using Native = __half;

  static PITCHMAT_HD std::uint16_t encode(double value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
#else
    return round_to_16_bits<10>(value);
#endif
  }

  static PITCHMAT_HD std::uint16_t encode(float value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return round_to_16_bits<10>(value);
#endif
  }

  static PITCHMAT_HD float decode(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::uint32_t rest = bits & 0x7FFFU;
    const std::uint32_t rebias = rest >= 0x7C00 ? 255 - 31 : 127 - 15;
    const float magnitude = rest < 0x400 ? static_cast<float>(rest) * 0x1p-24F
                                         : bit_cast<float>((rest << 13) + (rebias << 23));
    return bits == rest ? magnitude : -magnitude;
#endif
  }
};

struct BFloat16Format {
  using Native = __nv_bfloat16;

  static PITCHMAT_HD std::uint16_t encode(double value) { return round_to_16_bits<7>(value); }

  static PITCHMAT_HD std::uint16_t encode(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    std::uint16_t bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const auto bits = bit_cast<std::uint32_t>(value);
    if ((bits & 0x7FFFFFFF) > 0x7F800000) {
      return 0x7FFF;
    }
    return static_cast<std::uint16_t>((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
#endif
  }

  static PITCHMAT_HD float decode(std::uint16_t bits) {
    return bit_cast<float>(std::uint32_t{bits} << 16);
  }
};

}  // namespace detail

/// A 16-bit float for storage; arithmetic on it happens in `float`. Use `Half` or `BFloat16`.
template <class Format>
class BasicFloat16 {
  template <class T>
  static constexpr bool is_native = std::is_same_v<T, typename Format::Native>;

 public:
  BasicFloat16() = default;

  /// The nearest value, ties to even; an infinity if the number is too large.
  template <class T, detail::Require<std::is_arithmetic_v<T>> = 0>
  PITCHMAT_HD explicit BasicFloat16(T number)
      : bits_(Format::encode(detail::before_rounding(number))) {}

  /// From CUDA's type of the same format.
  template <class T, detail::Require<is_native<T>> = 0>
  PITCHMAT_HD BasicFloat16(T native) : bits_(detail::bit_cast<std::uint16_t>(native)) {}

  // Not `Require`: with it, nvcc never considers this conversion.
  /// To CUDA's type of the same format.
  template <class T, class = std::enable_if_t<std::is_same_v<T, typename Format::Native>>>
  PITCHMAT_HD operator T() const {
    return detail::bit_cast<T>(bits_);
  }

  /// The exact value.
  PITCHMAT_HD operator float() const { return Format::decode(bits_); }

  // Without these, CUDA's operators on its own type would tie with the built-in ones on `float`.
  friend PITCHMAT_HD float operator+(BasicFloat16 a) { return a; }
  friend PITCHMAT_HD float operator-(BasicFloat16 a) { return -float{a}; }
  friend PITCHMAT_HD float operator+(BasicFloat16 a, BasicFloat16 b) { return float{a} + float{b}; }
  friend PITCHMAT_HD float operator-(BasicFloat16 a, BasicFloat16 b) { return float{a} - float{b}; }
  friend PITCHMAT_HD float operator*(BasicFloat16 a, BasicFloat16 b) { return float{a} * float{b}; }
  friend PITCHMAT_HD float operator/(BasicFloat16 a, BasicFloat16 b) { return float{a} / float{b}; }
  friend PITCHMAT_HD bool operator==(BasicFloat16 a, BasicFloat16 b) {
    return float{a} == float{b};
  }
  friend PITCHMAT_HD bool operator!=(BasicFloat16 a, BasicFloat16 b) {
    return float{a} != float{b};
  }
  friend PITCHMAT_HD bool operator<(BasicFloat16 a, BasicFloat16 b) { return float{a} < float{b}; }
  friend PITCHMAT_HD bool operator<=(BasicFloat16 a, BasicFloat16 b) {
    return float{a} <= float{b};
  }
  friend PITCHMAT_HD bool operator>(BasicFloat16 a, BasicFloat16 b) { return float{a} > float{b}; }
  friend PITCHMAT_HD bool operator>=(BasicFloat16 a, BasicFloat16 b) {
    return float{a} >= float{b};
  }

  /// The number that these bits encode.
  static PITCHMAT_HD BasicFloat16 from_bits(std::uint16_t bits) {
    return detail::bit_cast<BasicFloat16>(bits);
  }

  /// The encoding.
  [[nodiscard]] PITCHMAT_HD std::uint16_t bits() const { return bits_; }

 private:
  std::uint16_t bits_;
};

/// IEEE binary16 (f16). Converts to and from `__half`.
using Half = BasicFloat16<detail::HalfFormat>;

/// The upper half of a `float` (bf16). Converts to and from `__nv_bfloat16`.
using BFloat16 = BasicFloat16<detail::BFloat16Format>;

PITCHMAT_END_NAMESPACE
