#include "support/check.hpp"

namespace {

template <class From, class... To>
void check_conversions() {
  (check<From, To, some_channels<To>>(OPERATION(pm::convert(a, to, stream)), REFERENCE(in.a)), ...);
}

}  // namespace

TEMPLATE_TEST_CASE("convert saturates to every depth", "[convert]", EVERY_DEPTH) {
  check_conversions<TestType, EVERY_DEPTH>();
}

TEST_CASE("narrowing rounds half to even, clamps, and turns NaN into 0", "[convert]") {
  need_device();
  pm::Mat<u8> bytes;
  pm::convert(Image<f32>{std::nan(""), HUGE_VAL, -HUGE_VAL, 1e30, 2.5, 3.5}.mat, bytes);
  CHECK(values_of(bytes) == Values{0, 255, 0, 255, 2, 4});
  pm::Mat<s32> words;
  pm::convert(Image<f64>{std::nan(""), HUGE_VAL, -HUGE_VAL, -2.5}.mat, words);
  CHECK(values_of(words) == Values{0, 2147483647, -2147483648.0, -2});
}

TEST_CASE("conversion to f16 gives IEEE's bits", "[convert]") {
  need_device();
  pm::Mat<f16, 3> pixel;
  pm::PinnedMat<f16, 3> back;
  pm::convert(Image<u8, 3>{255, 0, 1}.mat, pixel);
  pm::download(pixel, back);
  CHECK(back(0, 0, 0).bits() == 0x5BF8);
  CHECK(back(0, 0, 1).bits() == 0x0000);
  CHECK(back(0, 0, 2).bits() == 0x3C00);
  pm::Mat<f16> large;
  pm::convert(Image<f32>{65504, 1e5}.mat, large);
  CHECK(values_of(large) == Values{65504, HUGE_VAL});
}
