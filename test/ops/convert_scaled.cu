#include "support/check.hpp"

namespace {

template <class From, class To, int MaskChannels = 0>
void check_scaled() {
  const auto r = real<From, To>;
  check<From, To, some_channels<From>, MaskChannels>(
      OPERATION(pm::convert(a, to, 0.3, -7.5, stream)), REFERENCE(r(r(in.a * r(0.3)) - 7.5)));
}

template <class From, class... To>
void check_every_scaled() {
  (check_scaled<From, To>(), ...);
}

}  // namespace

TEMPLATE_TEST_CASE("convert scales and shifts to every depth", "[convert]", EVERY_DEPTH) {
  check_every_scaled<TestType, EVERY_DEPTH>();
}

TEST_CASE("a scaled conversion can be masked", "[convert]") {
  check_scaled<f32, u8, 1>();
  check_scaled<f64, u8, 1>();
  check_scaled<f64, s16, 1>();
  check_scaled<u8, f64, 1>();
}

TEST_CASE("scale and shift may differ for each channel", "[convert]") {
  check<u8, s16, 3>(OPERATION(pm::convert(a, to, {1, 2, 3}, {0, -10, -20}, stream)),
                    REFERENCE((in.a * (in.channel + 1)) - (10 * in.channel)));
}

TEST_CASE("a scale without a shift keeps the sign of zero", "[convert]") {
  check<f32, f32, 1>(OPERATION(pm::convert(a, to, -2, stream)), REFERENCE(in.a * -2));
}
