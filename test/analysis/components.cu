#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "analysis/planes.hpp"
#include "pitchmat/ops/analysis/canny.hpp"
#include "pitchmat/ops/analysis/components.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "support/support.hpp"

// Connected components, and Canny's edges, which share their union-find.

namespace {

using pm::Connectivity;

std::vector<pm::Blob> blobs_of(const plain::Plane& labels) {
  std::vector<pm::Blob> blobs(*std::max_element(labels.values.begin(), labels.values.end()));
  for (int i = 0; i < labels.width * labels.height; ++i) {
    if (labels.values[i] != 0) {
      const pm::Point at{i % labels.width, i / labels.width};
      pm::Blob& blob = blobs[labels.values[i] - 1];
      const pm::Rect box = blob.area++ == 0 ? pm::Rect{at.x, at.y, 1, 1} : blob.box;
      const int left = std::min(box.x, at.x);
      blob.box = {left, box.y, std::max(box.x + box.width, at.x + 1) - left, at.y + 1 - box.y};
      blob.centroid_x += at.x;
      blob.centroid_y += at.y;
    }
  }
  for (pm::Blob& blob : blobs) {
    blob.centroid_x /= blob.area;
    blob.centroid_y /= blob.area;
  }
  return blobs;
}

void expect_blobs(const pm::DeviceList<pm::Blob>& list, const plain::Plane& labels) {
  const std::vector<pm::Blob> expected = blobs_of(labels);
  const pm::PinnedList<pm::Blob> found = pm::download(list);
  REQUIRE(found.found() == static_cast<int>(expected.size()));
  const auto same = [](const pm::Blob& a, const pm::Blob& b) {
    return a.box == b.box && a.area == b.area && a.centroid_x == b.centroid_x &&
           a.centroid_y == b.centroid_y;
  };
  const auto first_wrong = std::mismatch(found.begin(), found.end(), expected.begin(), same).first;
  REQUIRE(first_wrong - found.begin() == found.size());
}

void check_components(Trial& trial, const plain::Plane& mask, int capacity = 20000) {
  for (const Connectivity connectivity : {Connectivity::four, Connectivity::eight}) {
    CAPTURE(mask.width, mask.height, connectivity);
    const plain::Plane expected = plain::label(mask, static_cast<int>(connectivity));
    const Image<u8> a(trial, formula_of(mask));
    const Image<s32> labels(trial);
    const pm::DeviceList<pm::Blob> blobs(capacity);
    RUN(trial, pm::connected_components(a.mat, labels.mat, blobs, connectivity, stream));
    labels.expect(formula_of(expected));
    expect_blobs(blobs, expected);
  }
}

plain::Plane noise(Trial& trial, int percent) {
  return {trial.size.width, trial.size.height,
          [&](int, int) { return trial.below(100) < percent ? 1 << trial.below(8) : 0; }};
}

plain::Plane expected_edges(const plain::Plane& image, const pm::CannyOptions& options) {
  const double scale = options.side == 7 ? 16 : 1;
  return plain::canny(
      plain::sobel(image, true, options.side), plain::sobel(image, false, options.side),
      std::min(options.low, options.high) / scale, std::max(options.low, options.high) / scale,
      options.norm == pm::GradientNorm::l2);
}

template <class T>
void check_derivatives(Content content, double low, double high) {
  for (Trial& trial : trials_with({{270, 37}})) {
    const Image<T> dx(trial, content);
    const Image<T> dy(trial, content);
    const Image<u8> to(trial);
    const bool l2 = trial.seed % 2 == 0;
    const pm::CannyOptions options{low, high, l2 ? pm::GradientNorm::l2 : pm::GradientNorm::l1};
    RUN(trial, pm::canny(dx.mat, dy.mat, to.mat, options, stream));
    to.expect(formula_of(
        plain::canny(plane_of(dx, trial.size), plane_of(dy, trial.size), low, high, l2)));
  }
}

}  // namespace

TEST_CASE("components are labelled in row order, and measured", "[sanitize]") {
  for (Trial& trial :
       trials_with({{64, 48}, {15, 15}, {33, 18}, {21, 1}, {1, 21}, {2, 700}, {530, 70}})) {
    check_components(trial, noise(trial, 40));
    check_components(trial, noise(trial, 62));
  }
}

TEST_CASE("components wind through many tiles", "[sanitize]") {
  need_device();
  Trial trial{{545, 99}};
  const auto [width, height] = trial.size;
  check_components(trial, plain::spiral(width, height));
  const std::function<bool(int, int)> patterns[] = {
      [](int, int) { return true; },
      [](int, int) { return false; },
      [](int y, int x) { return (x + y) % 2 == 0; },
      [](int y, int x) { return (x + y) % 3 == 0; },
      [](int y, int x) { return (x + 99 - y) % 3 == 0; },
      [](int y, int x) { return x % 2 == 0 || y == 98; },
  };
  for (const auto& pattern : patterns) {
    check_components(trial, {width, height, pattern});
  }
}

TEST_CASE("a list of blobs that overflows has the first ones, and the count of all") {
  need_device();
  Trial trial{{300, 40}};
  for (const int capacity : {0, 1, 300}) {
    check_components(trial, noise(trial, 20), capacity);
  }
}

TEST_CASE("components come from any depth, and either result may be left out") {
  for (Trial& trial : trials()) {
    const Image<f32> a(trial, [&](int, int, int) { return trial.below(2) * -0.25; });
    const plain::Plane expected = plain::label(
        {trial.size.width, trial.size.height, [&](int y, int x) { return a(y, x) != 0; }}, 8);
    const pm::DeviceList<pm::Blob> blobs(500);
    RUN(trial, pm::find_blobs(a.mat, blobs, Connectivity::eight, stream));
    expect_blobs(blobs, expected);
    pm::Mat<s32> labels;
    pm::connected_components(a.mat, labels);
    CHECK(values_of(labels) == Values(expected.values.begin(), expected.values.end()));
    pm::find_blobs(pm::Mat<u8>(), blobs);
    CHECK(pm::download(blobs).found() == 0);
  }
}

TEST_CASE("Canny keeps the ridges that lead to a strong pixel", "[sanitize]") {
  using pm::GradientNorm;
  const pm::CannyOptions all[] = {{60, 180},
                                  {150.5, 40, GradientNorm::l2},
                                  {-1, 250},
                                  {700, 2200, GradientNorm::l1, 5},
                                  {8000, 25000, GradientNorm::l2, 7}};
  for (Trial& trial : trials_with({{1, 40}, {290, 70}})) {
    const plain::Plane hills = plain::hills(trial.size.width, trial.size.height, 7, 2);
    for (const pm::CannyOptions& options : all) {
      CAPTURE(trial.size.width, trial.size.height, options.low);
      const Image<u8> a(trial, formula_of(hills));
      const Image<u8> other(trial);
      const Image<u8>& to = options.low < 0 ? a : other;
      RUN(trial, pm::canny(a.mat, to.mat, options, stream));
      to.expect(formula_of(expected_edges(hills, options)));
    }
  }
}

TEST_CASE("Canny finds the edges in noise, wherever the last strips of a row begin") {
  using pm::GradientNorm;
  const pm::CannyOptions all[] = {
      {200, 900}, {150, 700, GradientNorm::l2}, {2000, 8000, GradientNorm::l2, 5}};
  for (Trial& trial : trials_with({{21, 5}, {22, 17}, {29, 33}, {30, 18}, {64, 3}, {279, 67}})) {
    const Image<u8> a(trial, Content::anything);
    for (const pm::CannyOptions& options : all) {
      CAPTURE(trial.size.width, trial.size.height, options.low);
      const Image<u8> to(trial);
      RUN(trial, pm::canny(a.mat, to.mat, options, stream));
      to.expect(formula_of(expected_edges(plane_of(a, trial.size), options)));
    }
  }
}

TEST_CASE("a few strong pixels keep weak edges across the tiles' borders", "[sanitize]") {
  need_device();
  Trial trial{{545, 99}};
  const plain::Plane image(545, 99, [&](int, int) { return trial.below(256); });
  const Image<u8> a(trial, formula_of(image));
  for (const double low : {0, 400}) {
    const Image<u8> to(trial);
    RUN(trial, pm::canny(a.mat, to.mat, {low, 1100}, stream));
    const plain::Plane expected = expected_edges(image, {low, 1100});
    to.expect(formula_of(expected));
    CHECK(expected.values != expected_edges(image, {low, low}).values);
    CHECK(expected.values != expected_edges(image, {1100, 1100}).values);
  }
}

TEST_CASE("Canny takes derivatives of any size") {
  check_derivatives<s16>(Content::ordinary, 40, 130);
  check_derivatives<s16>(Content::anything, 100, 40000);
  check_derivatives<s32>(Content::anything, 100, 2.2e9);
}

TEST_CASE("one strong pixel keeps a weak edge, however long") {
  need_device();
  Trial trial{{530, 100}};
  const plain::Plane path = plain::spiral(106, 20);
  for (const int start : {20, 200}) {
    const plain::Plane image(
        530, 100, [&](int y, int x) { return path(y / 5, x / 5) * (x < 5 && y < 5 ? start : 20); });
    const Image<u8> a(trial, formula_of(image));
    const Image<u8> to(trial);
    pm::canny(a.mat, to.mat, {30, 300});
    const plain::Plane expected = expected_edges(image, {30, 300});
    to.expect(formula_of(expected));
    const auto kept = std::count(expected.values.begin(), expected.values.end(), 255);
    CHECK((start == 20 ? kept == 0 : kept > 4000));
  }
}

TEST_CASE("bad arguments to Canny and to components are refused, and change nothing") {
  need_device();
  const Image<u8> a{1, 2, 3};
  const Image<s16> dx{1, 2, 3};
  const Image<s16> dy{1, 2};
  const Image<s32> labels{4, 5};
  CHECK(refusal([&] { pm::canny(a.mat, a.mat, {1, 2, pm::GradientNorm::l1, 4}); }) ==
        "pitchmat: canny: the side of Sobel's window is 4 but must be 3, 5 or 7");
  CHECK(refusal([&] { pm::canny(a.mat, a.mat, {std::nan(""), 2}); }) ==
        "pitchmat: canny: a threshold is NaN");
  CHECK(refusal([&] { pm::canny(dx.mat, dy.mat, a.mat, {1, 2}); }) ==
        "pitchmat: canny: one operand is 3x1 and another is 2x1");
  CHECK(refusal([&] { pm::connected_components(a.mat, labels.mat); }) ==
        "pitchmat: connected_components: the destination is 2x1 but the result is 3x1");
  CHECK(refusal([&] {
          pm::connected_components(a.mat, labels.mat, static_cast<Connectivity>(6));
        }) == "pitchmat: connected_components: there is no connectivity 6");
  a.expect_unchanged();
  labels.expect_unchanged();
}
