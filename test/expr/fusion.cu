#include "support/check.hpp"

// Each formula is written once over a `keep` that either passes a step on or stores it in a matrix.

namespace {

struct Fused {
  template <class X>
  X operator()(const X& step) const {
    return step;
  }
};

template <class Real>
struct Stepwise {
  pm::Stream stream;

  template <class X>
  pm::Mat<Real, X::channels> operator()(const X& step) const {
    pm::Mat<Real, X::channels> temporary;
    pm::evaluate(step, temporary, stream);
    return temporary;
  }
};

template <class A, class B, class To, int C, class Formula>
void check_fusion(Formula formula) {
  need_device();
  constexpr bool wide = (sizeof(A) == 8 || std::is_same_v<A, s32>) || sizeof(To) == 8;
  using Real = std::conditional_t<wide, f64, f32>;
  Trial trial;
  for (int round = 0; round < 12; ++round) {
    trial.size = {1 + trial.below(150), 1 + trial.below(4)};
    trial.lie = static_cast<Lie>(round % 3);
    trial.mode = static_cast<Mode>(round % 5);
    const Content content = round % 2 == 0 ? Content::anything : Content::ordinary;
    const Image<A, C> a(trial, content);
    const Image<B, C> b(trial, content);
    const Image<u8> mask(trial, Content::mask);
    const Image<To, C> to(trial);
    RUN(trial, pm::evaluate(formula(a.mat, b.mat, Fused{}), pm::masked(to.mat, mask.mat), stream));
    const Values steps = values_of(formula(a.mat, b.mat, Stepwise<Real>{trial.stream}));
    to.expect([&](int y, int x, int c) {
      return mask(y, x) != 0 ? steps[(((y * trial.size.width) + x) * C) + c] : to(y, x, c);
    });
  }
}

}  // namespace

TEST_CASE("fused multiplies and adds equal their steps, bit for bit", "[fusion]") {
  const auto formula = [](const auto& a, const auto& b, const auto& keep) {
    return keep(keep(keep(keep(a * 0.37) + keep(b * 1.1)) * b) - 0.3);
  };
  check_fusion<u8, f32, f32, 3>(formula);
  check_fusion<f64, f64, f64, 1>(formula);
}

TEST_CASE("fused transcendentals equal their steps, bit for bit", "[fusion]") {
  const auto formula = [](const auto& a, const auto& b, const auto& keep) {
    return keep(keep(pm::exp(keep(a * (1 / 255.0)))) + keep(pm::log(keep(pm::magnitude(a, b)))));
  };
  check_fusion<s16, f16, f32, 2>(formula);
  check_fusion<s32, f32, f64, 1>(formula);
}

TEST_CASE("fused quotients, limits and choices equal their steps, bit for bit", "[fusion]") {
  check_fusion<f32, bf16, s16, 4>([](const auto& a, const auto& b, const auto& keep) {
    const auto ratio = keep(keep(pm::sqrt(keep(pm::abs(a)))) / b);
    return keep(pm::select(ratio > 0.1, keep(pm::clamp(ratio, -3, a)), keep(-b)));
  });
}

TEST_CASE("fused integer steps and per-channel constants equal their steps, bit for bit",
          "[fusion]") {
  check_fusion<u8, s8, u8, 3>([](const auto& a, const auto& b, const auto& keep) {
    return keep(keep(keep(pm::absdiff(keep(a * b), a)) - pm::Scalar{1.5, 20, 300}) * 0.013);
  });
}

TEST_CASE("fused geometry equals its steps, bit for bit", "[fusion]") {
  check_fusion<u8, f32, f16, 3>([](const auto& a, const auto& b, const auto& keep) {
    const auto large =
        keep(pm::pad(keep(pm::pick<1, 2, 0>(a * 0.7)), {1, 2, 3, 0}, pm::Border::reflect));
    return keep(keep(pm::resize(large, b.size())) + keep(pm::flip(b, pm::Flip::both)));
  });
}
