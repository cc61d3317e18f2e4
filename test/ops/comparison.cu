#include <utility>

#include "support/check.hpp"

namespace {

double truth(bool holds) {
  return holds ? 255 : 0;
}

double thresholded(pm::Threshold kind, double x, double level, double high) {
  const double above[] = {high, 0, level, x, 0};
  const double otherwise[] = {0, high, x, 0, x};
  return (x > level ? above : otherwise)[static_cast<int>(kind)];
}

}  // namespace

TEMPLATE_TEST_CASE("compare makes each of the six tests", "[comparison]", EVERY_DEPTH) {
  const std::pair<pm::Comparison, Reference> tests[] = {
      {pm::Comparison::equal, REFERENCE(truth(in.a == in.b))},
      {pm::Comparison::not_equal, REFERENCE(truth(in.a != in.b))},
      {pm::Comparison::less, REFERENCE(truth(in.a < in.b))},
      {pm::Comparison::less_equal, REFERENCE(truth(in.a <= in.b))},
      {pm::Comparison::greater, REFERENCE(truth(in.a > in.b))},
      {pm::Comparison::greater_equal, REFERENCE(truth(in.a >= in.b))}};
  for (const auto& test : tests) {
    check<TestType, u8, some_channels<TestType>>(
        OPERATION(pm::compare(a, b, to, test.first, stream)), test.second);
  }
}

TEST_CASE("the operators make the same tests", "[comparison]") {
  const auto bits = [](const auto& a, const auto& b) {
    return ((a == b) & 1) | ((a != b) & 2) | ((a < b) & 4) | ((a <= b) & 8) | ((a > b) & 16) |
           ((a >= b) & 32);
  };
  check<f32, u8, 1>(OPERATION(pm::evaluate(bits(a, b), to, stream)),
                    REFERENCE(in.a == in.b ? 41 : (in.a < in.b ? 14 : (in.a > in.b ? 50 : 2))));
}

TEMPLATE_TEST_CASE("a scalar is not rounded to an integer matrix's type", "[comparison]", u8, u16,
                   s32) {
  need_device();
  const Image<TestType> numbers{10, 11, 255};
  const auto test = [&](pm::Comparison how, double scalar) {
    pm::Mat<u8> result;
    pm::compare(numbers.mat, scalar, result, how);
    return values_of(result);
  };
  CHECK(test(pm::Comparison::greater, 10.6) == Values{0, 255, 255});
  CHECK(test(pm::Comparison::equal, 10.6) == Values{0, 0, 0});
  CHECK(test(pm::Comparison::less, 300) == Values{255, 255, 255});
  CHECK(test(pm::Comparison::greater, 11 - 1e-12) == Values{0, 255, 255});
  CHECK(test(pm::Comparison::less, 11 + 1e-12) == Values{255, 255, 0});
  CHECK(test(pm::Comparison::equal, 11) == Values{0, 255, 0});
  CHECK(test(pm::Comparison::greater, -1e300) == Values{255, 255, 255});
  CHECK(test(pm::Comparison::not_equal, std::nan("")) == Values{255, 255, 255});
}

TEST_CASE("a wide integer step is compared exactly", "[comparison]") {
  need_device();
  const Image<u16> numbers{65535, 65534};
  pm::Mat<u8> result;
  pm::evaluate(4294836224.5 < pm::square(numbers.mat), result);
  CHECK(values_of(result) == Values{255, 0});
}

TEMPLATE_TEST_CASE("a scalar is rounded to a float matrix's type", "[comparison]", f16, f32) {
  need_device();
  const Image<TestType> numbers{0.1, 0.2};
  pm::Mat<s32> result;
  pm::evaluate(numbers.mat == 0.1, result);
  CHECK(values_of(result) == Values{255, 0});
}

TEMPLATE_TEST_CASE("threshold has five kinds", "[comparison]", u8, s16, s32, f16, f32) {
  using T = TestType;
  for (int k = 0; k < 5; ++k) {
    const auto kind = static_cast<pm::Threshold>(k);
    const double level = std::is_integral_v<T> ? 10 : depth_of<T>().stored(10.6);
    check<T, T, some_channels<T>>(OPERATION(pm::threshold(a, 10.6, 200, to, kind, stream)),
                                  REFERENCE(thresholded(kind, in.a, level, 200)));
  }
}

TEST_CASE("a threshold of 300 passes no byte", "[comparison]") {
  check<u8, u8, 1, 1>(OPERATION(pm::threshold(a, 300, 255, to, pm::Threshold::binary, stream)),
                      REFERENCE(0));
}

TEMPLATE_TEST_CASE("select follows a one-channel condition", "[comparison]", u8, s32, bf16) {
  constexpr int channels = some_channels<TestType>;
  for (Trial& trial : trials()) {
    const Image<u8> condition(trial, Content::mask);
    const Image<TestType, channels> a(trial);
    const Image<TestType, channels> to(trial);
    RUN(trial, pm::select(condition.mat, a.mat, per_channel<channels>(), to.mat, stream));
    to.expect([&](int y, int x, int c) {
      return condition(y, x) != 0 ? a(y, x, c) : per_channel<channels>()[c];
    });
  }
}

TEST_CASE("select takes braces for either choice", "[comparison]") {
  check<u8, u8, 3>(OPERATION(pm::evaluate(
                       pm::select(a > b, {7, 8, 9}, pm::select(a == b, a, {1, 2, 3})), to, stream)),
                   REFERENCE(in.a == in.b ? in.a : in.channel + (in.a > in.b ? 7 : 1)));
}

TEMPLATE_TEST_CASE("in_range needs every channel inside its limits", "[comparison]", u8, s16, f16,
                   f64) {
  constexpr int channels = some_channels<TestType>;
  for (Trial& trial : trials()) {
    const Image<TestType, channels> a(trial, Content::ordinary);
    const Image<u8> to(trial);
    pm::Scalar<channels> high = 90;
    high[0] = 50.5;
    RUN(trial, pm::in_range(a.mat, -80, high, to.mat, stream));
    to.expect([&](int y, int x, int) {
      bool inside = true;
      for (int c = 0; c < channels; ++c) {
        inside = inside && a(y, x, c) >= -80 && a(y, x, c) <= high[c];
      }
      return truth(inside);
    });
  }
}
