#include "pitchmat/ops/normalize.hpp"
#include "reduce/reference.hpp"

TEST_CASE("normalize_range stretches all channels together") {
  need_device();
  for (Trial& trial : trials()) {
    const Image<s16, 3> a(trial);
    const Image<f32, 3> to(trial);
    double low = a(0, 0);
    double high = low;
    for (int c = 0; c < 3; ++c) {
      for (const double value : chosen(a, nullptr, all_of(trial.size), c)) {
        low = std::min(low, value);
        high = std::max(high, value);
      }
    }
    RUN(trial, pm::normalize_range(a.mat, to.mat, 1, 3, stream));
    to.expect([&](int y, int x,
                  int c) { return high == low ? 1 : 1 + (2 * (a(y, x, c) - low) / (high - low)); },
              {1e-6, 0});
  }
}

TEST_CASE("normalize_range reaches both ends exactly, in place too") {
  need_device();
  const Image<f32> a{7, 48, 27.5};
  pm::normalize_range(a.mat, a.mat, 0, 1);
  CHECK(a.values() == Values{0, 1, 0.5});

  const Image<f32> flat{5, 5};
  pm::normalize_range(flat.mat, flat.mat, 2, 3);
  CHECK(flat.values() == Values{2, 2});
}

TEST_CASE("normalize_range stretches the values that it measured, into a wider depth too") {
  need_device();
  const Image<u8> bytes{3, 9};
  pm::Mat<f64> to;
  pm::normalize_range(bytes.mat * 0.1, to, 0, 1);
  CHECK(values_of(to) == Values{0, 1});
}

TEST_CASE("one mask picks what normalize measures, and another what it writes") {
  need_device();
  const Image<u8> a{10, 20, 30, 200};
  const Image<u8> to{9, 9, 9, 9};
  pm::normalize_range(pm::where(a.mat, Image<u8>{1, 1, 1, 0}.mat),
                      pm::masked(to.mat, Image<u8>{0, 1, 1, 1}.mat), 0, 100);
  CHECK(to.values() == Values{9, 50, 100, 255});
}

TEST_CASE("normalize divides by the norm, in place") {
  for (Trial& trial : trials()) {
    const Image<f32> a(trial, Content::ordinary);
    const auto norm = static_cast<double>(total(chosen(a, nullptr, all_of(trial.size), 0),
                                                [](long double x) { return std::abs(x); }));
    RUN(trial, pm::normalize(a.mat, a.mat, pm::Norm::l1, 2, stream));
    a.expect([&](int y, int x, int) { return 2 * a(y, x) / norm; }, {1e-6, 0});
  }
}

TEST_CASE("normalize scales to each kind of norm", "[sanitize]") {
  need_device();
  const pm::Stream stream;
  const Image<f32> a{3, -4, 0};
  pm::Mat<f64> l1;
  pm::Mat<f64> l2;
  pm::Mat<f64> peak;
  pm::normalize(a.mat, l1, pm::Norm::l1, 14, stream);
  pm::normalize(a.mat, l2, pm::Norm::l2, stream);
  pm::normalize(a.mat, peak, pm::Norm::infinity, stream);
  CHECK(values_of(l1) == Values{6, -8, 0});
  CHECK(values_of(l2) == Values{0.6, -0.8, 0});
  CHECK(values_of(peak) == Values{0.75, -1, 0});

  pm::normalize(Image<f32>{0, 0, 0}.mat, l2, pm::Norm::l2);
  CHECK(values_of(l2) == Values{0, 0, 0});
}

TEST_CASE("normalize_range takes a range wider than the largest float, at either end") {
  need_device();
  const Image<f32> wide{-0x1p127, 0x1p127, 0, 0x1p126};
  pm::Mat<f32> to;
  pm::normalize_range(wide.mat, to, 0, 1);
  CHECK(values_of(to) == Values{0, 1, 0.5, 0.75});
  pm::normalize_range(to, to, -0x1p127, 0x1p127);
  CHECK(values_of(to) == wide.values());

  pm::normalize_range(Image<f32>{0, 0x1p-149, 0x1p-148, 0}.mat, to, 0, 1);
  CHECK(values_of(to) == Values{0, 0.5, 1, 0});

  const Image<f64> widest{-0x1p1023, 0x1p1023, 0};
  pm::normalize_range(widest.mat, widest.mat, 0x1p1023, -0x1p1023);
  CHECK(widest.values() == Values{0x1p1023, -0x1p1023, 0});
}

TEST_CASE("normalize takes a norm that a float cannot hold") {
  need_device();
  pm::Mat<f32> to;
  pm::normalize(Image<f32>{0x1p127, -0x1p127, 0x1p127, 0x1p127}.mat, to, pm::Norm::l1);
  CHECK(values_of(to) == Values{0.25, -0.25, 0.25, 0.25});
  pm::normalize(Image<f32>{0x1p-149, 0x1p-149, 0, 0}.mat, to, pm::Norm::l2);
  CHECK(near(values_of(to)[0], std::sqrt(0.5), 1e-7));
}

TEST_CASE("normalize refuses a wrong size, and passes over an empty image") {
  need_device();
  const Image<f32> to{9, 9, 9};
  CHECK_THROWS_AS(pm::normalize_range(Image<f32>{1, 2}.mat, to.mat, 0, 1), pm::InvalidArgument);
  to.expect_unchanged();
  pm::Mat<f32> empty;
  pm::normalize_range(pm::Mat<f32>(), empty, 0, 1);
  CHECK(empty.empty());
}
