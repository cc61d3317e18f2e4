#include <algorithm>

#include "support/check.hpp"

TEMPLATE_TEST_CASE("subtract, multiply and divide saturate", "[arithmetic]", EVERY_DEPTH) {
  using T = TestType;
  constexpr int c = some_channels<T>;
  const auto r = real<T>;
  check<T, T, c>(OPERATION(pm::subtract(a, b, to, stream)), REFERENCE(r(in.a - in.b)));
  check<T, T, c>(OPERATION(pm::multiply(a, b, to, stream)), REFERENCE(r(in.a * in.b)));
  check<T, T, c>(OPERATION(pm::divide(a, b, to, stream)),
                 REFERENCE(std::is_integral_v<T> && in.b == 0 ? 0 : r(in.a / in.b)));
}

TEMPLATE_TEST_CASE("scaled arithmetic rounds once for each step", "[arithmetic]", u8, s32, f32) {
  using T = TestType;
  constexpr int c = some_channels<T>;
  const auto r = real<T>;
  check<T, T, c>(OPERATION(pm::multiply(a, b, to, 0.01, stream)),
                 REFERENCE(r(r(in.a * in.b) * r(0.01))));
  check<T, T, c>(OPERATION(pm::divide(a, b, to, 3.3, stream)),
                 REFERENCE(std::is_integral_v<T> && in.b == 0 ? 0 : r(r(in.a * r(3.3)) / in.b)));
  check<T, T, c, 1>(OPERATION(pm::add_weighted(a, b, to, 0.7, -0.2, 5, stream)),
                    REFERENCE(r(r(r(in.a * r(0.7)) + r(in.b * r(-0.2))) + 5)));
}

TEMPLATE_TEST_CASE("abs, absdiff and square do not wrap", "[arithmetic]", s8, u16, s32, f16, f64) {
  using T = TestType;
  constexpr int c = some_channels<T>;
  const auto r = real<T>;
  check<T, T, c>(OPERATION(pm::abs(a, to, stream)), REFERENCE(std::abs(in.a)));
  check<T, T, c>(OPERATION(pm::absdiff(a, b, to, stream)), REFERENCE(std::abs(r(in.a - in.b))));
  check<T, T, c>(OPERATION(pm::square(a, to, stream)), REFERENCE(r(in.a * in.a)));
}

TEMPLATE_TEST_CASE("min, max and clamp give the first operand against NaN", "[arithmetic]", u8, s16,
                   bf16, f32) {
  using T = TestType;
  constexpr int c = some_channels<T>;
  check<T, T, c>(OPERATION(pm::min(a, b, to, stream)), REFERENCE(std::min(in.a, in.b)));
  check<T, T, c>(OPERATION(pm::max(a, b, to, stream)), REFERENCE(std::max(in.a, in.b)));
  check<T, T, c>(OPERATION(pm::clamp(a, -7.25, b, to, stream)),
                 REFERENCE(std::min(std::max(in.a, -7.25), in.b)));
}

TEST_CASE("a scalar may stand on the left", "[arithmetic]") {
  const pm::Scalar<3> numbers{10.5, -3.25, 300};
  check<u8, u8, 3, 1>(OPERATION(pm::subtract({10.5, -3.25, 300}, a, to, stream)),
                      REFERENCE(numbers[in.channel] - in.a));
  check<s16, f32, 1>(OPERATION(pm::divide(100, a, to, stream)),
                     REFERENCE(in.a == 0 ? 0 : 100 / in.a));
}

TEST_CASE("integers divided into floats keep their fraction", "[arithmetic]") {
  check<u8, f32, 1>(OPERATION(pm::divide(a, b, to, stream)),
                    REFERENCE(in.b == 0 ? 0 : in.a / in.b));
}

TEST_CASE("products and absolute values do not overflow on the way", "[arithmetic]") {
  need_device();
  const Image<u16> largest{65535};
  pm::multiply(largest.mat, largest.mat, largest.mat);
  CHECK(largest.values() == Values{65535});
  const Image<s32> large{100000};
  pm::Mat<f32> product;
  pm::multiply(large.mat, large.mat, product);
  CHECK(values_of(product) == Values{1e10});
  const Image<s8> byte{-128};
  pm::abs(byte.mat, byte.mat);
  CHECK(byte.values() == Values{127});
  const Image<s32> word{-2147483648.0};
  pm::abs(word.mat, word.mat);
  CHECK(word.values() == Values{2147483647});
}

TEST_CASE("absdiff takes a constant for each channel", "[arithmetic]") {
  need_device();
  const Image<u8, 3> pixel{10, 100, 200};
  pm::absdiff(pixel.mat, {20, 30, 40}, pixel.mat);
  CHECK(pixel.values() == Values{10, 70, 160});
}
