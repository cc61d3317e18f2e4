#include "pitchmat/core/pixel.hpp"

#include <cmath>
#include <type_traits>

#include "support/support.hpp"

static_assert(sizeof(pm::Pixel<u8, 3>) == 3 && alignof(pm::Pixel<f64, 4>) == alignof(f64));
static_assert(std::is_same_v<decltype(pm::Scalar(1, 2.5F)), pm::Scalar<2>>);

TEST_CASE("pixels are equal only if every channel is", "[pixel]") {
  CHECK(pm::Pixel{1, 2, 3} == pm::Pixel{1, 2, 3});
  CHECK(pm::Pixel{1, 2, 3} != pm::Pixel{0, 2, 3});
  CHECK(pm::Pixel{1, 2, 3} != pm::Pixel{1, 2, 4});
}

TEST_CASE("a scalar keeps its numbers unrounded", "[pixel]") {
  const pm::Scalar<4> mixed{10.6, -5, u8{200}, f16(0.5)};
  CHECK(mixed == pm::Pixel{10.6, -5.0, 200.0, 0.5});
  CHECK(pm::Scalar(pm::Pixel<s32, 2>{2147483647, -1}) == pm::Pixel{2147483647.0, -1.0});
  CHECK(std::signbit(pm::Scalar<1>(-0.0F)[0]));
}

TEST_CASE("one number stands for every channel of a scalar, and none for zero", "[pixel]") {
  CHECK(pm::Scalar<3>(7) == pm::Pixel{7.0, 7.0, 7.0});
  CHECK(pm::Scalar<2>() == pm::Pixel{0.0, 0.0});
}

TEST_CASE("a scalar saturates channel by channel", "[pixel]") {
  CHECK(pm::saturate_cast<u8>(pm::Scalar{-5, 2.5, 3.5, 300}) == pm::Pixel<u8, 4>{0, 2, 4, 255});
}
