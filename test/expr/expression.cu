#include "support/check.hpp"

TEST_CASE("two exponentials are summed in one expression", "[expression]") {
  const auto lift = [](auto image) { return pm::exp(image * (1 / 255.F)); };
  const auto sum = REFERENCE(std::exp(in.a / 255) + std::exp(in.b / 255));
  check<u8, f32, 3>(OPERATION(pm::evaluate(lift(a) + lift(b), to, stream)), sum, ulps<f32>(4));
  check<u8, f32, 1>(OPERATION(pm::evaluate(pm::exp(a / 255) + pm::exp(b / 255), to, stream)), sum,
                    ulps<f32>(4));
}

TEST_CASE("integers widen inside an expression and saturate once", "[expression]") {
  check<u8, u8, 1>(OPERATION(pm::evaluate((a + b) - b, to, stream)), REFERENCE(in.a));
  check<u16, s16, 1>(OPERATION(pm::evaluate((a * b * a) - (a * a * b) + -a, to, stream)),
                     REFERENCE(-in.a));
  check<s32, s32, 1>(OPERATION(pm::evaluate((a * 100000) - (a * 99999), to, stream)),
                     REFERENCE(in.a));
}

TEST_CASE("integer numbers are judged by their values, not their types", "[expression]") {
  check<u8, s32, 1>(
      OPERATION(pm::evaluate((((a * 3) + (b * 5)) * 2) - (((a << 8) | b) << 8), to, stream)),
      REFERENCE((6 * in.a) + (10 * in.b) - (65536 * in.a) - (256 * in.b)));
  check<u8, u8, 1>(OPERATION(pm::evaluate(pm::min(a, std::size_t{50}) > 5L, to, stream)),
                   REFERENCE(in.a > 5 ? 255 : 0));
  const Image<u8> bytes{1, 2};
  CHECK(refusal([&] { pm::evaluate(bytes.mat * 2000000000 * 2000000000, bytes.mat); }) ==
        "pitchmat: evaluate: with these numbers, integer arithmetic could pass 64 bits; cast a "
        "step, or use a float");
  bytes.expect_unchanged();
}

TEST_CASE("cast saturates in the middle of an expression", "[expression]") {
  check<u8, s16, 1>(OPERATION(pm::evaluate(pm::cast<u8>(a + b) - b, to, stream)),
                    REFERENCE(std::fmin(in.a + in.b, 255) - in.b));
  check<f32, f64, 1>(OPERATION(pm::evaluate(pm::cast<f16>(a * 0.1), to, stream)),
                     REFERENCE(depth_of<f16>().stored(real<f32>(in.a * real<f32>(0.1)))));
}

TEMPLATE_TEST_CASE("a quotient of integer images is the nearest integer, half to even",
                   "[expression]", u8, s8, s32) {
  check<TestType, f64, 1>(OPERATION(pm::evaluate(a / b, to, stream)),
                          REFERENCE(in.b == 0 ? 0 : std::nearbyint(in.a / in.b) + 0.0));
}

TEST_CASE("dividing by a zero scalar gives 0 for integers and follows IEEE for floats",
          "[expression]") {
  check<u8, u8, 1>(OPERATION(pm::evaluate(a / 0.0, to, stream)), REFERENCE(0));
  check<f32, f32, 1>(OPERATION(pm::evaluate(a / 0.0, to, stream)), REFERENCE(in.a * HUGE_VAL));
}

TEMPLATE_TEST_CASE("an integer image over a number is the correctly rounded quotient",
                   "[expression]", f32, f64) {
  need_device();
  const Image<s16> every({4096, 4}, {0, 0},
                         [](int y, int x, int) { return ((y * 4096) + x - 8192) * 3; });
  const Image<TestType> to({4096, 4}, {0, 0}, [](int, int, int) { return 0; });
  for (const double number :
       {255.0, -3.0, 0.229, 0x1.fffffep7, 1e-44, 1e-310, 1e30, HUGE_VAL, std::nan("")}) {
    const double divisor = real<TestType>(number);
    pm::evaluate(every.mat / number, to.mat);
    to.expect([&](int y, int x, int) { return divisor == 0 ? 0 : every(y, x) / divisor; });
  }
}

TEST_CASE("arithmetic is in double only if a matrix is s32 or f64", "[expression]") {
  check<u8, f32, 1>(OPERATION(pm::evaluate(a * 0.1, to, stream)), REFERENCE(in.a * real<f32>(0.1)));
  check<u8, f64, 1>(OPERATION(pm::evaluate(a * 0.1, to, stream)), REFERENCE(in.a * 0.1));
  check<s32, f32, 1>(OPERATION(pm::evaluate((a * 1.0) - b, to, stream)), REFERENCE(in.a - in.b));
}

TEST_CASE("a mask may be an expression, over the destination too", "[expression]") {
  check<s16, s16, 3>(OPERATION(pm::copy(a, pm::masked(to, to > b), stream)),
                     REFERENCE(in.before > in.b ? in.a : in.before));
}

TEST_CASE("an expression keeps its matrices alive and reads them when evaluated", "[expression]") {
  need_device();
  pm::Mat<u8> source({4, 1}, 1);
  const auto doubled = source + source;
  pm::fill(21, source);
  source = {};
  const pm::Mat<u8> other({4, 1}, 9);
  pm::Mat<u8> result;
  pm::evaluate(doubled, result);
  CHECK(values_of(result) == Values{42, 42, 42, 42});
}

TEST_CASE("the library's names stay out of the way of others", "[expression]") {
  using namespace pitchmat;  // NOLINT(google-build-using-namespace): that is the test.
  using std::abs;
  using std::exp;
  using std::max;
  CHECK(max(abs(-2.0), exp(0.0)) == 2);
}
