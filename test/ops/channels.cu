#include "support/check.hpp"

TEMPLATE_TEST_CASE("split and merge move each channel to and from its own rows", "[channels]", u8,
                   f16, f32, f64) {
  using T = TestType;
  for (Trial& trial : trials()) {
    const Image<T, 3> from(trial);
    const Image<T> planes[] = {Image<T>(trial), Image<T>(trial), Image<T>(trial)};
    RUN(trial, pm::split(from.mat, {planes[0].mat, planes[1].mat, planes[2].mat}, stream));
    for (int c = 0; c < 3; ++c) {
      planes[c].expect([&](int y, int x, int) { return from(y, x, c); });
    }
    const Image<T, 4> to(trial);
    RUN(trial,
        pm::merge({planes[2].mat, planes[1].mat, planes[0].mat, planes[1].mat}, to.mat, stream));
    to.expect([&](int y, int x, int c) { return from(y, x, c == 3 ? 1 : 2 - c); });
  }
}

TEST_CASE("masked planes are allocated, and zero where the mask is", "[channels][sanitize]") {
  need_device();
  const Image<s16, 2> from{1, 2, 3, 4};
  const Image<u8> mask{0, 1};
  pm::Mat<s16> first;
  pm::Mat<s16> second;
  pm::split(from.mat, pm::masked(pm::planes(first, second), mask.mat));
  CHECK(values_of(first) == Values{0, 3});
  CHECK(values_of(second) == Values{0, 4});
}

TEST_CASE("planes that overlap or differ in size are refused", "[channels]") {
  need_device();
  const Image<s16, 2> from{1, 2, 3, 4};
  const Image<s16> two{9, 9};
  const Image<s16> three{9, 9, 9};
  CHECK(refusal([&] { pm::split(from.mat, {two.mat, three.mat}); }) ==
        "pitchmat: split: the destination is 3x1 but the result is 2x1");
  CHECK(refusal([&] { pm::split(from.mat, {two.mat, two.mat}); }) ==
        "pitchmat: split: two destinations overlap");
  pm::Mat<s16> empty;
  CHECK(refusal([&] { pm::split(from.mat, pm::planes(empty, empty)); }) ==
        "pitchmat: split: two destinations overlap");
  two.expect_unchanged();
}

TEST_CASE("merge joins operands of different depths and channel counts", "[channels]") {
  for (Trial& trial : trials()) {
    const Image<u8, 2> a(trial);
    const Image<f32> b(trial);
    const Image<f32, 4> to(trial);
    RUN(trial, pm::evaluate(pm::merge(a.mat, -7, b.mat), to.mat, stream));
    to.expect([&](int y, int x, int c) { return c < 2 ? a(y, x, c) : (c == 2 ? -7 : b(y, x)); });
  }
}

TEMPLATE_TEST_CASE("pick reorders channels in place, under a mask", "[channels]", u8, u16, f32) {
  for (Trial& trial : trials()) {
    const Image<TestType, 3> image(trial);
    const Image<u8> mask(trial, Content::mask);
    RUN(trial, pm::pick<2, 0, 0>(image.mat, pm::masked(image.mat, mask.mat), stream));
    image.expect(
        [&](int y, int x, int c) { return image(y, x, mask(y, x) == 0 ? c : (c == 0 ? 2 : 0)); });
  }
}

TEMPLATE_TEST_CASE("planar rows hold one channel after another", "[channels][sanitize]", s8, u16,
                   f32) {
  constexpr int channels = some_channels<TestType>;
  for (Trial& trial : trials()) {
    const int rows = trial.size.height;
    const Image<TestType, channels> from(trial);
    const Image<TestType> stack(trial, {trial.size.width, rows * channels});
    RUN(trial, pm::to_planar(from.mat, stack.mat, stream));
    stack.expect([&](int y, int x, int) { return from(y % rows, x, y / rows); });
    const Image<TestType, channels> back(trial);
    RUN(trial, pm::from_planar(stack.mat, back.mat, stream));
    back.expect([&](int y, int x, int c) { return from(y, x, c); });
  }
}

TEST_CASE("an image is normalised into planes in one expression", "[channels]") {
  need_device();
  const Image<u8, 3> pixels{10, 20, 30, 10, 20, 30};
  pm::Mat<f32> tensor;
  pm::evaluate((pixels.mat - pm::Scalar{1, 2, 3}) / pm::Scalar{1, 3, 9}, pm::planar<3>(tensor));
  CHECK(tensor.size() == pm::Size{2, 3});
  CHECK(values_of(tensor) == Values{9, 9, 6, 6, 3, 3});
  CHECK(refusal([&] { static_cast<void>(pm::from_planar<2>(tensor)); }) ==
        "pitchmat: from_planar: 3 rows do not divide into 2 planes");
}

TEMPLATE_TEST_CASE("grey is the weighted sum of red, green and blue", "[color]", u8, u16, s32,
                   f32) {
  using T = TestType;
  for (Trial& trial : trials()) {
    const Image<T, 4> from(trial, std::is_integral_v<T> ? Content::anything : Content::ordinary);
    const Image<T> to(trial);
    RUN(trial, pm::convert_color<pm::Color::rgba, pm::Color::gray>(from.mat, to.mat, stream));
    const auto weighted = [&](int y, int x, int) {
      return std::is_integral_v<T>
                 ? std::floor((((9798 * from(y, x, 0)) + (19235 * from(y, x, 1)) +
                                (3735 * from(y, x, 2))) /
                               32768) +
                              0.5)
                 : (0.299 * from(y, x, 0)) + (0.587 * from(y, x, 1)) + (0.114 * from(y, x, 2));
    };
    to.expect(weighted, {0, 3e-5});
  }
}

TEST_CASE("a new alpha is opaque, and an old one is kept or dropped", "[color]") {
  need_device();
  pm::Mat<u16, 4> words;
  pm::convert_color<pm::Color::bgr, pm::Color::rgba>(Image<u16, 3>{1, 2, 3}.mat, words);
  CHECK(values_of(words) == Values{3, 2, 1, 65535});
  pm::Mat<f16, 4> halves;
  pm::convert_color<pm::Color::gray, pm::Color::bgra>(Image<f16>{0.5}.mat, halves);
  CHECK(values_of(halves) == Values{0.5, 0.5, 0.5, 1});
  pm::Mat<f32, 4> limited;
  pm::convert_color<pm::Color::bgr, pm::Color::bgra>(pm::min(Image<u8, 3>{1, 2, 250}.mat, 200),
                                                     limited);
  CHECK(values_of(limited) == Values{1, 2, 200, 255});
  const Image<u8, 4> bytes{1, 2, 3, 4};
  pm::Mat<u8, 3> three;
  pm::convert_color<pm::Color::bgra, pm::Color::bgr>(bytes.mat, three);
  CHECK(values_of(three) == Values{1, 2, 3});
  pm::convert_color<pm::Color::bgra, pm::Color::rgba>(bytes.mat, bytes.mat);
  CHECK(bytes.values() == Values{3, 2, 1, 4});
}
