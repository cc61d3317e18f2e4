#include "support/check.hpp"

namespace {

template <class T, int C, int MaskChannels>
void check_fill() {
  check<T, T, C, MaskChannels>(OPERATION(pm::fill(per_channel<C>(), to, stream)),
                               REFERENCE(per_channel<C>()[in.channel]));
}

template <class T, int C>
void check_constructor() {
  Values expected;
  for (int i = 0; i < 21 * 2 * C; ++i) {
    expected.push_back(depth_of<T>().stored(per_channel<C>()[i % C]));
  }
  CHECK(values_of(pm::Mat<T, C>({21, 2}, per_channel<C>(), pm::Rows::padded)) == expected);
}

}  // namespace

TEMPLATE_TEST_CASE("a matrix is made already filled", "[fill]", EVERY_DEPTH) {
  need_device();
  check_constructor<TestType, 1>();
  check_constructor<TestType, 2>();
  check_constructor<TestType, 3>();
  check_constructor<TestType, 4>();
}

TEMPLATE_TEST_CASE("fill saturates a value for each channel", "[fill]", EVERY_DEPTH) {
  check_fill<TestType, 1, 0>();
  check_fill<TestType, 2, 0>();
  check_fill<TestType, 3, 0>();
  check_fill<TestType, 4, 0>();
}

TEMPLATE_TEST_CASE("a masked fill leaves the other pixels alone", "[fill]", EVERY_DEPTH) {
  check_fill<TestType, 1, 1>();
  check_fill<TestType, some_channels<TestType>, 1>();
}

TEST_CASE("a fill's mask may have a channel for each of the matrix's", "[fill][sanitize]") {
  check_fill<u8, 3, 3>();
  check_fill<s16, 2, 2>();
  check_fill<f32, 4, 4>();
}

TEST_CASE("one number fills every channel", "[fill]") {
  check<u8, u8, 3>(OPERATION(pm::fill(7, to, stream)), REFERENCE(7));
}

TEST_CASE("fill clamps a negative byte and keeps the sign of zero", "[fill]") {
  check<u8, u8, 1>(OPERATION(pm::fill(-5, to, stream)), REFERENCE(0));
  check<f32, f32, 1>(OPERATION(pm::fill(-0.0, to, stream)), REFERENCE(-0.0));
}

TEST_CASE("a masked fill sizes an empty matrix by its mask", "[fill]") {
  need_device();
  const Image<u8> mask{255, 0, 1};
  pm::Mat<u8> to;
  pm::fill(7, pm::masked(to, mask.mat));
  CHECK(values_of(to) == Values{7, 0, 7});
}
