#include "pitchmat/core/float16.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "support/support.hpp"

namespace {

template <class T>
constexpr int fraction_bits = std::is_same_v<T, f16> ? 10 : 7;
template <class T>
constexpr int infinity_bits = std::is_same_v<T, f16> ? 0x7C00 : 0x7F80;

/// The value of a positive encoding. That of infinity reads as the next power of two.
template <class T>
double magnitude(int bits) {
  constexpr int fraction = fraction_bits<T>;
  const int bias = std::is_same_v<T, f16> ? 15 : 127;
  const int exponent = bits >> fraction;
  const int rest = bits % (1 << fraction);
  return exponent == 0 ? std::ldexp(rest, 1 - bias - fraction)
                       : std::ldexp(rest + (1 << fraction), exponent - bias - fraction);
}

/// The first encoding at which a number near the tie with the next one rounds wrongly, or -1.
template <class T, class From>
int first_wrong_rounding() {
  for (int bits = 0; bits < infinity_bits<T>; ++bits) {
    const auto exact = static_cast<From>(magnitude<T>(bits));
    const auto tie = static_cast<From>((magnitude<T>(bits) + magnitude<T>(bits + 1)) / 2);
    const From below = std::nextafter(tie, From{0});
    const From above = std::nextafter(tie, std::numeric_limits<From>::infinity());
    const auto gives = [](From value, int expected) {
      return T(value).bits() == expected && T(-value).bits() == (expected | 0x8000);
    };
    if (!gives(exact, bits) || !gives(below, bits) || !gives(tie, bits + (bits % 2)) ||
        !gives(above, bits + 1)) {
      return bits;
    }
  }
  return -1;
}

}  // namespace

TEMPLATE_TEST_CASE("every 16-bit encoding reads as its exact value", "[float16]", f16, bf16) {
  int wrong = 0;
  for (int bits = 0; bits <= 0xFFFF; ++bits) {
    const float value = TestType::from_bits(static_cast<u16>(bits));
    const int rest = bits & 0x7FFF;
    if (rest > infinity_bits<TestType>) {
      wrong += !std::isnan(value);
    } else {
      const double expected =
          rest == infinity_bits<TestType> ? HUGE_VAL : magnitude<TestType>(rest);
      wrong += std::fabs(value) != expected || std::signbit(value) != (bits != rest);
    }
  }
  CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE("floats and doubles round once to 16 bits, ties to even", "[float16]", f16,
                   bf16) {
  CHECK(first_wrong_rounding<TestType, float>() == -1);
  CHECK(first_wrong_rounding<TestType, double>() == -1);
}

TEMPLATE_TEST_CASE("NaN, infinities and extremes survive the way to 16 bits", "[float16]", f16,
                   bf16) {
  CHECK(std::isnan(static_cast<float>(TestType(std::nanf("")))));
  CHECK(std::isnan(static_cast<float>(TestType(-std::nan("1")))));
  CHECK(std::isnan(static_cast<float>(TestType(std::numeric_limits<float>::signaling_NaN()))));
  CHECK(TestType(HUGE_VALF).bits() == infinity_bits<TestType>);
  CHECK(TestType(-HUGE_VAL).bits() == (infinity_bits<TestType> | 0x8000));
  CHECK(TestType(1e300).bits() == infinity_bits<TestType>);
  CHECK(TestType(-1e-300).bits() == 0x8000);
  CHECK(TestType(std::numeric_limits<double>::denorm_min()).bits() == 0);
}

TEST_CASE("integers round once to 16 bits", "[float16]") {
  CHECK(f16(u8{255}).bits() == 0x5BF8);
  CHECK(f16(s16{-1}).bits() == 0xBC00);
  CHECK(f16(2049).bits() == 0x6800);
  CHECK(f16(2051).bits() == 0x6802);
  CHECK(f16(u16{65519}).bits() == 0x7BFF);
  CHECK(f16(u16{65520}).bits() == 0x7C00);

  // One more than a tie: by way of a float, or of a double, the one is lost and the tie goes down.
  const s32 tie = (1 << 30) + (1 << 22);
  CHECK(bf16(tie).bits() == 0x4E80);
  CHECK(bf16(tie + 1).bits() == 0x4E81);
  const std::int64_t wide_tie = (std::int64_t{1} << 62) + (std::int64_t{1} << 54);
  CHECK(bf16(wide_tie).bits() == 0x5E80);
  CHECK(bf16(wide_tie + 1).bits() == 0x5E81);
  CHECK(bf16(-wide_tie - 1).bits() == 0xDE81);
  CHECK(bf16(-wide_tie + 1).bits() == 0xDE80);
  CHECK(bf16((static_cast<std::uint64_t>(wide_tie) * 2) + 1).bits() == 0x5F01);
}
