#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <utility>

#include "pitchmat/memory/transfer.hpp"
#include "pitchmat/ops/extrema.hpp"
#include "pitchmat/ops/integral.hpp"
#include "pitchmat/ops/normalize.hpp"
#include "pitchmat/ops/reduce_axis.hpp"
#include "pitchmat/ops/statistics.hpp"
#include "pitchmat/ops/sum.hpp"
#include "reduce/reference.hpp"

namespace {

/// The same random region on both sides.
template <class T, int C = 1>
struct Twins {
  Twins(double low, double high) {
    cv::Mat parent(61, 211, CV_MAKETYPE(cv::DataType<T>::depth, C));
    cv::randu(parent, cv::Scalar::all(low), cv::Scalar::all(high));
    pm::upload(pm::HostView<T, C>(parent.ptr<T>(), {parent.cols, parent.rows}), ours);
    theirs = parent(cv::Rect(3, 1, 203, 59));
    ours = ours(pm::Rect{3, 1, 203, 59});
  }

  cv::Mat theirs;
  pm::Mat<T, C> ours;
};

template <class T, int C>
double largest_difference(const pm::Mat<T, C>& ours, const cv::Mat& theirs) {
  cv::Mat found(theirs.size(), CV_MAKETYPE(cv::DataType<T>::depth, C));
  pm::download(ours, pm::HostView<T, C>(found.ptr<T>(), {found.cols, found.rows}));
  return cv::norm(found, theirs, cv::NORM_INF);
}

constexpr std::pair<pm::Norm, int> norms[] = {
    {pm::Norm::l1, cv::NORM_L1}, {pm::Norm::l2, cv::NORM_L2}, {pm::Norm::infinity, cv::NORM_INF}};

}  // namespace

TEST_CASE("sums and statistics agree with OpenCV") {
  need_device();
  const Twins<s16, 3> a(-3000, 5000);
  const Twins<u8> mask(0, 2);
  const auto sum = pm::sum(a.ours);
  const auto mean = pm::mean(pm::where(a.ours, mask.ours));
  const auto both = pm::mean_and_deviation(pm::where(a.ours, mask.ours));
  cv::Scalar their_mean;
  cv::Scalar their_deviation;
  cv::meanStdDev(a.theirs, their_mean, their_deviation, mask.theirs);
  for (int c = 0; c < 3; ++c) {
    CHECK(static_cast<double>(sum[c]) == cv::sum(a.theirs)[c]);
    CHECK(near(mean[c], cv::mean(a.theirs, mask.theirs)[c]));
    CHECK(near(both.mean[c], their_mean[c]));
    CHECK(near(both.deviation[c], their_deviation[c]));
  }
  CHECK(pm::count_non_zero(mask.ours) == cv::countNonZero(mask.theirs));
}

TEST_CASE("extremes and their locations agree with OpenCV") {
  need_device();
  const Twins<u8> a(3, 250);
  const Twins<u8> mask(0, 2);
  double low = 0;
  double high = 0;
  cv::Point low_at;
  cv::Point high_at;
  cv::minMaxLoc(a.theirs, &low, &high, &low_at, &high_at, mask.theirs);
  const auto found = pm::min_max_locations(pm::where(a.ours, mask.ours));
  CHECK((found.min == low && found.max == high));
  CHECK(found.min_at == pm::Point{low_at.x, low_at.y});
  CHECK(found.max_at == pm::Point{high_at.x, high_at.y});
}

TEST_CASE("norms and normalize agree with OpenCV") {
  need_device();
  const Twins<f32> a(-5, 9);
  const Twins<u8, 3> b(0, 256);
  const Twins<u8, 3> c(0, 256);
  pm::Mat<f32> ours;
  cv::Mat theirs;
  for (const auto& [kind, their_kind] : norms) {
    CHECK(near(pm::norm(a.ours, kind), cv::norm(a.theirs, their_kind), 1e-6));
    CHECK(near(pm::norm(b.ours - c.ours, kind), cv::norm(b.theirs, c.theirs, their_kind)));
    pm::normalize(a.ours, ours, kind, 100);
    cv::normalize(a.theirs, theirs, 100, 0, their_kind);
    CHECK(largest_difference(ours, theirs) <= 1e-6 * cv::norm(theirs, cv::NORM_INF));
  }
  CHECK(near(pm::abs_sum(a.ours), cv::norm(a.theirs, cv::NORM_L1), 1e-6));
  CHECK(near(pm::square_sum(a.ours), cv::norm(a.theirs, cv::NORM_L2SQR), 1e-6));

  pm::Mat<u8> bytes;
  pm::normalize_range(a.ours, bytes, 10, 240);
  cv::normalize(a.theirs, theirs, 10, 240, cv::NORM_MINMAX, CV_8U);
  CHECK(largest_difference(bytes, theirs) <= 1);
}

TEST_CASE("rows and columns are reduced as OpenCV reduces them") {
  need_device();
  const Twins<f32> a(-5, 9);
  const std::pair<pm::Reduction, int> kinds[] = {{pm::Reduction::sum, cv::REDUCE_SUM},
                                                 {pm::Reduction::mean, cv::REDUCE_AVG},
                                                 {pm::Reduction::min, cv::REDUCE_MIN},
                                                 {pm::Reduction::max, cv::REDUCE_MAX}};
  for (const auto& [kind, their_kind] : kinds) {
    pm::Mat<f32> row;
    pm::Mat<f32> column;
    cv::Mat theirs;
    pm::reduce_each_column(a.ours, row, kind);
    cv::reduce(a.theirs, theirs, 0, their_kind);
    CHECK(largest_difference(row, theirs) <= 1e-3);
    pm::reduce_each_row(a.ours, column, kind);
    cv::reduce(a.theirs, theirs, 1, their_kind);
    CHECK(largest_difference(column, theirs) <= 1e-3);
  }
}

TEST_CASE("integrals agree with OpenCV") {
  need_device();
  const Twins<u8, 3> a(0, 256);
  pm::Mat<s32, 3> sums;
  pm::Mat<f64, 3> squares;
  pm::integral(a.ours, sums);
  pm::square_integral(a.ours, squares);
  cv::Mat their_sums;
  cv::Mat their_squares;
  cv::integral(a.theirs, their_sums, their_squares, CV_32S, CV_64F);
  CHECK(largest_difference(sums, their_sums) == 0);
  CHECK(largest_difference(squares, their_squares) == 0);
}
