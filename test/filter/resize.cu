#include <cmath>
#include <type_traits>
#include <utility>
#include <vector>

#include "filter/sampler_checker.hpp"

namespace {

using Sizes = std::vector<std::pair<pm::Size, pm::Size>>;

/// Tiny images, and ones that span tiles each way at ratios that take each kernel.
Sizes resizes(Trial& dice) {
  Sizes all{{{1, 1}, {5, 3}},    {{7, 1}, {3, 2}},   {{1, 7}, {2, 9}},     {{2, 2}, {1, 1}},
            {{31, 9}, {47, 14}}, {{48, 36}, {7, 5}}, {{96, 12}, {32, 4}},  {{300, 3}, {1, 1}},
            {{90, 3}, {140, 4}}, {{5, 40}, {7, 70}}, {{330, 4}, {150, 7}}, {{9, 210}, {3, 105}}};
  for (int i = 0; i < (on_gpu ? 25 : 0); ++i) {
    const pm::Size to{1 + dice.below(400), 1 + dice.below(120)};
    const int whole = 1 + dice.below(4);
    all.emplace_back(i % 3 == 0 ? pm::Size{whole * to.width, whole * to.height}
                                : pm::Size{1 + dice.below(700), 1 + dice.below(200)},
                     to);
  }
  return all;
}

template <class T, int C>
void check_resize(Trial& dice, pm::Size from, pm::Size to, pm::Interpolation how) {
  check_sampler<T, C>(
      dice, from, [&](const auto& a) { return pm::resize(a, to, how); },
      [&](const Picture& in) {
        return reference::resize(in, to, 1.0 * to.width / in.size.width,
                                 1.0 * to.height / in.size.height, how);
      },
      2e-3);
}

template <class Visit>
void each_byte_type(const Visit& visit) {
  visit(std::integral_constant<int, 1>{});
  visit(std::integral_constant<int, 2>{});
  visit(std::integral_constant<int, 3>{});
  visit(std::integral_constant<int, 4>{});
}

}  // namespace

TEST_CASE("every resize gives its definition, whichever kernel it takes", "[resize][sanitize]") {
  need_device();
  Trial dice;
  each_sampled_type([&](auto zero, auto channels) {
    for (const pm::Interpolation how : every_interpolation) {
      for (const auto& [from, size] : resizes(dice)) {
        CAPTURE(sizeof(zero), channels.value, how);
        check_resize<decltype(zero), decltype(channels)::value>(dice, from, size, how);
      }
    }
  });
}

TEST_CASE("bytes shrink by boxes of any width, whole or not", "[resize][sanitize]") {
  need_device();
  Trial dice;
  each_byte_type([&](auto channels) {
    for (int ratio = 1; ratio <= 16; ++ratio) {
      for (const int extra : {0, 1}) {
        // Some of the results are more than one tile wide, and the others more than one high.
        const pm::Size to = on_gpu ? pm::Size{100 + dice.below(300), 1 + dice.below(40)}
                                   : (ratio == 2 || ratio == 3 ? pm::Size{131, 2}
                                                               : pm::Size{3, ratio < 6 ? 19 : 3});
        const pm::Size from{(ratio * to.width) + (extra * dice.below(to.width)),
                            ((1 + dice.below(ratio)) * to.height) + extra};
        CAPTURE(channels.value);
        check_resize<u8, decltype(channels)::value>(dice, from, to, pm::Interpolation::area);
      }
    }
  });
}

TEST_CASE("bytes shrink in tiles that touch no border", "[resize][sanitize]") {
  need_device();
  Trial dice;
  for (const pm::Interpolation how : {pm::Interpolation::linear, pm::Interpolation::area}) {
    for (const pm::Size from : {pm::Size{405, 39}, pm::Size{540, 52}, pm::Size{811, 53}}) {
      CAPTURE(how);
      check_resize<u8, 3>(dice, from, {270, 26}, how);
    }
  }
}

TEST_CASE("a pyramid of three channels of bytes spans tiles at any alignment",
          "[resize][sanitize]") {
  need_device();
  Trial dice;
  for (int i = 0; i < 32; ++i) {
    const pm::Size size = on_gpu ? pm::Size{1 + dice.below(1200), 1 + dice.below(120)}
                                 : (i % 8 == 0 ? pm::Size{530 + i, 51} : pm::Size{i, 33 - i});
    check_sampler<u8, 3>(
        dice, size, [](const auto& a) { return pm::pyramid_down(a); }, reference::pyramid_down, 0);
  }
}

TEST_CASE("a resize by factors samples at that scale, not at the rounded size's", "[resize]") {
  need_device();
  Trial dice;
  for (const pm::Interpolation how : every_interpolation) {
    for (const double factor : {0.5, 0.37, 1.3}) {
      CAPTURE(how, factor);
      const pm::Size size{static_cast<int>(std::nearbyint(43 * factor)),
                          static_cast<int>(std::nearbyint(13 * factor))};
      check_sampler<u8, 3>(
          dice, {43, 13}, [&](const auto& a) { return pm::resize_by(a, factor, factor, how); },
          [&](const Picture& in) { return reference::resize(in, size, factor, factor, how); },
          2e-3);
    }
  }
}

TEST_CASE("pyramids include their last row and column", "[resize][sanitize]") {
  need_device();
  Trial dice;
  each_sampled_type([&](auto zero, auto channels) {
    using T = decltype(zero);
    constexpr int count = decltype(channels)::value;
    for (const pm::Size size : {pm::Size{1, 1}, pm::Size{2, 3}, pm::Size{3, 2}, pm::Size{37, 23},
                                pm::Size{on_gpu ? 1200 : 540 / count, on_gpu ? 70 : 2}}) {
      CAPTURE(sizeof(T), count);
      check_sampler<T, count>(
          dice, size, [](const auto& a) { return pm::pyramid_down(a); }, reference::pyramid_down,
          0);
      check_sampler<T, count>(
          dice, size, [](const auto& a) { return pm::pyramid_up(a); }, reference::pyramid_up, 0);
    }
  });
}

TEST_CASE("no interpolation spreads an infinity that has no weight", "[resize]") {
  need_device();
  const Image<f64> row{1, HUGE_VAL, 3, -1e308, 1e308};
  for (const pm::Interpolation how : every_interpolation) {
    CAPTURE(how);
    pm::Mat<f64> to;
    pm::resize(row.mat, to, {5, 1}, how);
    CHECK(values_of(to) == row.values());
  }
  pm::Mat<f64> middle;
  pm::resize(row.mat.col_range(3, 5), middle, {1, 1});
  CHECK(values_of(middle) == Values{0});
}

TEST_CASE("a resize and a pyramid may write over their source", "[resize]") {
  need_device();
  for (const pm::Interpolation how : every_interpolation) {
    Trial trial{{40, 20}};
    const Image<u8, 3> a(trial, filled_with(noise, trial, depth_of<u8>()));
    pm::Mat<u8, 3> apart;
    const pm::Mat<u8, 3> part = a.mat({3, 2, 20, 10});
    pm::resize(part, apart, trial.size, how, trial.stream);
    pm::resize(part, a.mat, trial.size, how, trial.stream);
    CHECK(a.values() == values_of(apart));
    apart = {};
    pm::pyramid_up(part, apart, trial.stream);
    pm::pyramid_up(part, a.mat, trial.stream);
    CHECK(a.values() == values_of(apart));
  }
}

TEST_CASE("a letterbox is one launch, with its border anywhere in a pack", "[resize][sanitize]") {
  need_device();
  Trial trial{{19, 7}};
  const Image<u8, 3> a(trial, filled_with(noise, trial, depth_of<u8>()));
  for (int left = 0; left < 10; ++left) {
    const pm::Size size{2 + (3 * left), 3};
    const pm::Margins margins{1, 1, left, 9 - left};
    const pm::BorderRule border(left % 4 == 3 ? pm::Border::reflect : pm::Border::constant, 114);
    const Image<f32, 3> to(trial, {size.width + 9, 5});
    CHECK_ONE_LAUNCH(
        pm::pad(pm::resize(a.mat, size), to.mat, margins, border.horizontal, 114, stream));
    const Picture fitted =
        reference::resize(a, size, size.width / 19.0, 3 / 7.0, pm::Interpolation::linear);
    to.expect([&](int y, int x,
                  int c) { return reference::with_border(fitted, y - 1, x - left, c, border); },
              {0, 1e-4});
  }
}

TEST_CASE("bad factors and modes are refused", "[resize]") {
  need_device();
  const Image<u8> row{1, 2};
  const auto by = [&](double across, double down) {
    return refusal([&] { static_cast<void>(pm::resize_by(row.mat, across, down)); });
  };
  for (const double bad : {0.0, -1.0, HUGE_VAL, std::nan("")}) {
    CHECK(by(1, bad) == "pitchmat: resize_by: a factor has to be a finite number above 0");
  }
  CHECK(by(0.1, 1) == "pitchmat: resize_by: the factors make an image of 2x1 empty");
  CHECK(by(2e9, 1) ==
        "pitchmat: resize_by: the factors make a side of 2x1 longer than the limit of 2147483647");
  pm::Mat<u8> to;
  pm::resize_by(pm::Mat<u8>(), to, 2, 2);
  pm::pyramid_up(pm::Mat<u8>(), to);
  pm::pyramid_down(pm::Mat<u8>(), to);
  CHECK(to.empty());
}
