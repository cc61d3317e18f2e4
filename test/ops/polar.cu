#include "support/check.hpp"

namespace {

const double pi = std::acos(-1.0);

double angle_of(double x, double y, double turn) {
  const double angle = std::atan2(y + 0.0, x + 0.0) * turn / (2 * pi);
  return angle < 0 ? angle + turn : angle;
}

}  // namespace

TEMPLATE_TEST_CASE("magnitude neither overflows nor underflows on the way", "[polar]", s16, f32,
                   f64) {
  using T = TestType;
  check<T, T, some_channels<T>>(OPERATION(pm::magnitude(a, b, to, stream)),
                                REFERENCE(real<T>(std::hypot(in.a, in.b))), ulps<T>(4));
}

TEMPLATE_TEST_CASE("phase runs from zero to a turn", "[polar]", f32, f64) {
  using T = TestType;
  check<T, T, 1>(OPERATION(pm::phase(a, b, to, stream)), REFERENCE(angle_of(in.a, in.b, 2 * pi)),
                 ulps<T>(6), Content::ordinary);
  check<T, T, 1>(OPERATION(pm::phase(a, b, to, pm::Angle::degrees, stream)),
                 REFERENCE(angle_of(in.a, in.b, 360)), ulps<T>(6), Content::ordinary);
}

TEST_CASE("an angle just short of a turn, or of a zero vector, is zero", "[polar]") {
  need_device();
  const Image<f32> x{1, -0.0};
  const Image<f32> y{-1e-30, -0.0};
  pm::phase(x.mat, y.mat, x.mat, pm::Angle::degrees);
  CHECK(x.values() == Values{0, 0});
}

TEST_CASE("to_polar may replace both of its sources", "[polar]") {
  for (Trial& trial : trials()) {
    const Image<f32, 2> x(trial, Content::ordinary);
    const Image<f32, 2> y(trial, Content::ordinary);
    RUN(trial, pm::to_polar(x.mat, y.mat, x.mat, y.mat, pm::Angle::degrees, stream));
    x.expect([&](int r, int k, int c) { return std::hypot(x(r, k, c), y(r, k, c)); }, ulps<f32>(4));
    y.expect([&](int r, int k, int c) { return angle_of(x(r, k, c), y(r, k, c), 360); },
             ulps<f32>(6));
  }
}

TEST_CASE("from_polar writes two depths, one of them masked", "[polar][sanitize]") {
  for (Trial& trial : trials()) {
    const Image<f32, 3> length(trial, Content::ordinary);
    const Image<f32, 3> angle(trial, Content::ordinary);
    const Image<f32, 3> x(trial);
    const Image<s16, 3> y(trial);
    const Image<u8> mask(trial, Content::mask);
    RUN(trial, pm::from_polar(length.mat, angle.mat, x.mat, pm::masked(y.mat, mask.mat), stream));
    x.expect([&](int r, int k, int c) { return length(r, k, c) * std::cos(angle(r, k, c)); },
             ulps<f32>(4));
    y.expect(
        [&](int r, int k, int c) {
          return mask(r, k) != 0 ? length(r, k, c) * std::sin(angle(r, k, c)) : y(r, k, c);
        },
        ulps<f32>(4));
  }
}

TEST_CASE("in degrees the axes are exact", "[polar]") {
  need_device();
  const Image<f32> angle{0, 90, 180, -90, 720, 450};
  pm::Mat<f32> x;
  pm::Mat<f32> y;
  pm::from_polar(2, angle.mat, x, y, pm::Angle::degrees);
  CHECK(values_of(x) == Values{2, 0, -2, 0, 2, 0});
  CHECK(values_of(y) == Values{0, 2, 0, -2, 0, 2});
  CHECK(refusal([&] { pm::from_polar(2, angle.mat, x, x); }) ==
        "pitchmat: from_polar: two destinations overlap");
}
