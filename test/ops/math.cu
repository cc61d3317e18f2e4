#include "support/check.hpp"

// The bounds are the documented ones, and one more ulp for the reference's own error in double.

TEMPLATE_TEST_CASE("exp is within its bound", "[math]", EVERY_DEPTH) {
  using T = TestType;
  for (const Content content : {Content::anything, Content::ordinary}) {
    check<T, T, some_channels<T>>(OPERATION(pm::exp(a, to, stream)),
                                  REFERENCE(real<T>(std::exp(in.a))), ulps<T>(3), content);
  }
}

TEMPLATE_TEST_CASE("sqrt is exact, and log and pow are within their bounds", "[math]", u16, f16,
                   f32, f64) {
  using T = TestType;
  constexpr int c = some_channels<T>;
  check<T, T, c>(OPERATION(pm::sqrt(a, to, stream)), REFERENCE(real<T>(std::sqrt(in.a))));
  check<T, T, c>(OPERATION(pm::log(a, to, stream)), REFERENCE(std::log(in.a)), ulps<T>(2));
  for (const double power : {2.0, -3.0, 0.5, 0.0}) {
    check<T, T, c>(OPERATION(pm::pow(a, power, to, stream)),
                   REFERENCE(real<T>(std::pow(in.a, power))), ulps<T>(5));
  }
}

TEST_CASE("an exponent may be a matrix", "[math]") {
  check<f32, f32, 1, 1>(OPERATION(pm::pow(a, b, to, stream)),
                        REFERENCE(real<f32>(std::pow(in.a, in.b))), ulps<f32>(5));
}

TEMPLATE_TEST_CASE("an odd power of a negative number is exact", "[math]", s16, f32, f64) {
  need_device();
  const Image<TestType> numbers{-3, -1, 2};
  pm::pow(numbers.mat, 3, numbers.mat);
  CHECK(numbers.values() == Values{-27, -1, 8});
}
