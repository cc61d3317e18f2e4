#include "pitchmat/core/saturate.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/support.hpp"

using pm::saturate_cast;

namespace {

template <class To, class From>
int wrong_clamps() {
  using Limits = std::numeric_limits<From>;
  int wrong = 0;
  const auto test = [&](std::int64_t value) {
    const auto from = std::clamp<std::int64_t>(value, Limits::min(), Limits::max());
    wrong += saturate_cast<To>(static_cast<From>(from)) !=
             std::clamp<std::int64_t>(from, std::numeric_limits<To>::min(),
                                      std::numeric_limits<To>::max());
  };
  for (int power = 0; power < 63; ++power) {
    for (const int nudge : {-1, 0, 1}) {
      test((std::int64_t{1} << power) + nudge);
      test(-(std::int64_t{1} << power) + nudge);
    }
  }
  return wrong;
}

}  // namespace

TEMPLATE_TEST_CASE("an integer is clamped to the narrower range", "[saturate]", u8, s8, u16, s16,
                   s32) {
  CHECK(wrong_clamps<TestType, u8>() == 0);
  CHECK(wrong_clamps<TestType, s8>() == 0);
  CHECK(wrong_clamps<TestType, u16>() == 0);
  CHECK(wrong_clamps<TestType, s16>() == 0);
  CHECK(wrong_clamps<TestType, s32>() == 0);
  CHECK(wrong_clamps<TestType, std::uint32_t>() == 0);
  CHECK(wrong_clamps<TestType, std::int64_t>() == 0);
  CHECK(saturate_cast<TestType>(~std::uint64_t{0}) == std::numeric_limits<TestType>::max());
}

TEMPLATE_TEST_CASE("a real rounds half to even and is then clamped", "[saturate]", u8, s8, u16, s16,
                   s32) {
  const double low = std::numeric_limits<TestType>::min();
  const double high = std::numeric_limits<TestType>::max();
  const auto expected = [&](double value) { return std::clamp(std::nearbyint(value), low, high); };
  int wrong = 0;
  for (const double centre : {low, 0.0, high}) {
    for (int quarters = -20; quarters <= 20; ++quarters) {
      const double value = centre + (quarters / 4.0);
      const auto narrow = static_cast<float>(value);
      wrong += saturate_cast<TestType>(value) != expected(value);
      wrong += saturate_cast<TestType>(narrow) != expected(narrow);
    }
  }
  CHECK(wrong == 0);
  CHECK(saturate_cast<TestType>(std::nan("")) == 0);
  CHECK(saturate_cast<TestType>(-std::nanf("")) == 0);
  CHECK(saturate_cast<TestType>(HUGE_VALF) == high);
  CHECK(saturate_cast<TestType>(-HUGE_VAL) == low);
  CHECK(saturate_cast<TestType>(1e30F) == high);
  CHECK(saturate_cast<TestType>(std::nextafter(0.5, 0.0)) == 0);
  CHECK(saturate_cast<TestType>(f16(2.5)) == 2);
  CHECK(saturate_cast<TestType>(bf16(3.5)) == 4);
}

TEST_CASE("rounding to an integer ignores the thread's rounding mode", "[saturate]") {
  const volatile double value = 2.25;
  std::fesetround(FE_UPWARD);
  const volatile s32 result = saturate_cast<s32>(value);
  std::fesetround(FE_TONEAREST);
  CHECK(s32{result} == 2);
}

TEST_CASE("a float type gets the nearest value and overflows to infinity", "[saturate]") {
  CHECK(saturate_cast<f16>(65504.F).bits() == 0x7BFF);
  CHECK(saturate_cast<f16>(1e5F).bits() == 0x7C00);
  CHECK(saturate_cast<f16>(bf16(-1e5F)).bits() == 0xFC00);
  CHECK(saturate_cast<bf16>(f16(1.5F)).bits() == 0x3FC0);
  CHECK(saturate_cast<f32>(16777217) == 16777216.F);
  CHECK(saturate_cast<f32>(1e300) == HUGE_VALF);
  CHECK(saturate_cast<f64>(2147483647) == 2147483647.0);
  CHECK(std::signbit(saturate_cast<f32>(-0.0)));
}
