#include "support/check.hpp"

namespace {

template <class From, class To, int C, int MaskChannels = 0>
void check_add() {
  check<From, To, C, MaskChannels>(OPERATION(pm::add(a, b, to, stream)),
                                   REFERENCE(real<From, To>(in.a + in.b)));
}

}  // namespace

TEMPLATE_TEST_CASE("add saturates, plain and masked", "[add]", EVERY_DEPTH) {
  check_add<TestType, TestType, 1>();
  check_add<TestType, TestType, 2>();
  check_add<TestType, TestType, 3>();
  check_add<TestType, TestType, 4>();
  check_add<TestType, TestType, some_channels<TestType>, 1>();
}

TEMPLATE_TEST_CASE("add does not round a scalar to the matrix's type first", "[add]", EVERY_DEPTH) {
  constexpr int channels = some_channels<TestType>;
  const auto r = real<TestType>;
  check<TestType, TestType, channels>(OPERATION(pm::add(a, per_channel<channels>(), to, stream)),
                                      REFERENCE(r(in.a + r(per_channel<channels>()[in.channel]))));
}

TEST_CASE("add takes its depth from the destination", "[add][sanitize]") {
  check_add<u8, s16, 3>();
  check_add<u16, u8, 1, 1>();
  check_add<s32, f32, 2>();
  check_add<s32, f64, 1>();
  check_add<f32, f64, 4, 4>();
  check_add<f16, s32, 3, 1>();
}

TEST_CASE("add takes operands of different depths, and spreads one channel over three",
          "[add][sanitize]") {
  for (Trial& trial : trials()) {
    const Image<u8, 3> a(trial);
    const Image<s16> b(trial);
    const Image<f32, 3> to(trial);
    RUN(trial, pm::add(a.mat, b.mat, to.mat, stream));
    to.expect([&](int y, int x, int c) { return a(y, x, c) + b(y, x); });
  }
}

TEST_CASE("a masked add of a scalar in braces writes whole pixels", "[add]") {
  need_device();
  const Image<u8, 3> from{1, 2, 3, 4, 5, 6};
  const Image<u8, 3> to{9, 9, 9, 9, 9, 9};
  const Image<u8> mask{1, 0};
  pm::add(from.mat, {10, 10, 10}, pm::masked(to.mat, mask.mat));
  CHECK(to.values() == Values{11, 12, 13, 9, 9, 9});
}
