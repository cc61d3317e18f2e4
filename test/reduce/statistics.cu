#include <type_traits>

#include "pitchmat/ops/fill.hpp"
#include "pitchmat/ops/norm.hpp"
#include "pitchmat/ops/statistics.hpp"
#include "reduce/reference.hpp"

namespace {

constexpr double deviation_of_1_2_3 = 0.816496580927726;

template <class T, int C>
void check_moments() {
  for (Trial& trial : reduction_trials()) {
    const Image<T, C> a(trial, std::is_integral_v<T> ? Content::anything : Content::ordinary);
    const Image<u8> mask(trial, Content::mask);
    const auto reduction = REDUCTION(mean_and_deviation, pm::where(a.mat, mask.mat));
    const auto found = returned(trial, reduction);
    const Values kept = stored<C>(trial, 2, reduction);
    for (int c = 0; c < C; ++c) {
      const Values values = chosen(a, &mask, all_of(trial.size), c);
      const long double count = std::max<std::size_t>(values.size(), 1);
      const long double mean = total(values) / count;
      const long double squares =
          total(values, [&](long double x) { return (x - mean) * (x - mean); });
      REQUIRE(near(channel(found.mean, c), mean));
      REQUIRE(near(channel(found.deviation, c), std::sqrt(squares / count)));
      REQUIRE((near(kept[c], mean) && near(kept[C + c], std::sqrt(squares / count))));
    }
  }
}

}  // namespace

TEST_CASE("the mean and the deviation follow a two-pass loop") {
  need_device();
  check_moments<u8, 1>();
  check_moments<u16, 3>();
  check_moments<s32, 2>();
  check_moments<f32, 1>();
}

TEST_CASE("the mean follows a plain loop") {
  for (Trial& trial : trials()) {
    const Image<u16, 3> a(trial);
    const Image<u8> mask(trial, Content::mask);
    const auto reduction = REDUCTION(mean, pm::where(a.mat, mask.mat));
    const auto found = returned(trial, reduction);
    const Values kept = stored<3>(trial, 1, reduction);
    for (int c = 0; c < 3; ++c) {
      const Values values = chosen(a, &mask, all_of(trial.size), c);
      const long double mean = total(values) / std::max<std::size_t>(values.size(), 1);
      REQUIRE((near(found[c], mean) && near(kept[c], mean)));
    }
  }
}

TEST_CASE("statistics leave out what a mask does", "[sanitize]") {
  need_device();
  const Image<u8> mask{1, 1, 1, 0};
  const Image<u16, 3> a{1, 11, 2, 2, 12, 4, 3, 13, 6, 100, 100, 100};
  CHECK(pm::mean(pm::where(a.mat, mask.mat)) == pm::Pixel{2.0, 12.0, 4.0});
  pm::Mat<f64, 3> stored;
  pm::mean(pm::where(a.mat, mask.mat), stored);
  CHECK(values_of(stored) == Values{2, 12, 4});

  pm::PinnedMat<f64, 3> both;
  pm::mean_and_deviation(pm::where(a.mat, mask.mat), both);
  CHECK(both(0, 0) == pm::Pixel{2.0, 12.0, 4.0});
  CHECK(near(both(0, 1, 0), deviation_of_1_2_3));
  CHECK(near(both(0, 1, 2), 2 * deviation_of_1_2_3));

  const Image<u8> clear{0, 0, 0, 0};
  CHECK(pm::mean(pm::where(a.mat, clear.mat)) == pm::Pixel{0.0, 0.0, 0.0});
  CHECK(pm::mean_and_deviation(pm::where(a.mat, clear.mat)).deviation == pm::Pixel{0.0, 0.0, 0.0});
}

TEST_CASE("a large mean does not spoil the deviation") {
  need_device();
  CHECK(near(pm::mean_and_deviation(Image<f64>{1e9 + 1, 1e9 + 2, 1e9 + 3}.mat).deviation,
             deviation_of_1_2_3));
  const Board::Formula cycle = [](int, int x, int) { return 2e9 + 1 + (x % 3); };
  const pm::Size size{999, 50};
  CHECK(near(pm::mean_and_deviation(Image<f64>(size, {1, 2}, cycle).mat).deviation,
             deviation_of_1_2_3, 1e-6));
  CHECK(near(pm::mean_and_deviation(Image<s32>(size, {1, 2}, cycle).mat).deviation,
             deviation_of_1_2_3));

  const auto flat = pm::mean_and_deviation(pm::Mat<f64>(size, 0.1));
  CHECK((flat.mean == 0.1 && flat.deviation == 0));
}

TEST_CASE("an infinite value gives an infinite mean and no deviation") {
  need_device();
  const auto found = pm::mean_and_deviation(Image<f64>{infinite, 1, 2, 3, 4, 5}.mat);
  CHECK(found.mean == infinite);
  CHECK(std::isnan(found.deviation));
}

TEST_CASE("the norms of a difference span all channels") {
  need_device();
  for (Trial& trial : trials()) {
    const Image<s16, 2> a(trial);
    const Image<s16, 2> b(trial);
    long double l1 = 0;
    long double squares = 0;
    double peak = 0;
    for (int c = 0; c < 2; ++c) {
      each_value(a, nullptr, all_of(trial.size), c, [&](double value, pm::Point at) {
        const double distance = std::abs(value - b(at.y, at.x, c));
        l1 += distance;
        squares += distance * distance;
        peak = std::max(peak, distance);
      });
    }
    const auto norm = [&](pm::Norm kind) {
      const Image<f64> to(trial, {1, 1});
      RUN(trial, pm::norm(a.mat - b.mat, to.mat, kind, stream));
      const double found = returned(trial, REDUCTION(norm, a.mat - b.mat, kind));
      REQUIRE(to.values() == Values{found});
      return found;
    };
    REQUIRE(norm(pm::Norm::l1) == l1);
    REQUIRE(near(norm(pm::Norm::l2), std::sqrt(squares)));
    REQUIRE(norm(pm::Norm::infinity) == peak);
  }
}

TEST_CASE("the norm of the lowest integer does not wrap") {
  need_device();
  CHECK(pm::norm(Image<s8>{-128, 5}.mat, pm::Norm::infinity) == 128);
  const Image<s32> low{-0x1p31};
  const Image<s32> high{0x1p31 - 1};
  for (const pm::Norm kind : {pm::Norm::l1, pm::Norm::l2, pm::Norm::infinity}) {
    CHECK(near(pm::norm(low.mat - high.mat, kind), 0x1p32 - 1));
  }
}

TEST_CASE("every norm can be stored, and is NaN if a value is") {
  need_device();
  const pm::Mat<f64> row(pm::Size{3, 1});
  const Image<f32> a{3, -4};
  pm::norm(a.mat, row.col(0), pm::Norm::l1);
  pm::norm(a.mat, row.col(1), pm::Norm::l2);
  pm::norm(a.mat, row.col(2), pm::Norm::infinity);
  CHECK(values_of(row) == Values{7, 5, 4});
  for (const pm::Norm kind : {pm::Norm::l1, pm::Norm::l2, pm::Norm::infinity}) {
    CHECK(std::isnan(pm::norm(Image<f32>{1, std::nan(""), infinite}.mat, kind)));
    CHECK(pm::norm(pm::Mat<f32>(), kind) == 0);
  }
}
