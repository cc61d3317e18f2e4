#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/comparison.hpp"
#include "pitchmat/ops/extrema.hpp"
#include "pitchmat/ops/fill.hpp"
#include "pitchmat/ops/geometry.hpp"
#include "pitchmat/ops/sum.hpp"
#include "reduce/reference.hpp"

namespace {

constexpr s32 s32_max = std::numeric_limits<s32>::max();

// Integers take any value, and floats are quarters, so every total here is exact.
template <class T, int C, int MaskChannels = 0, class Reduce, class Term>
void check_total(const char* name, Reduce reduce, Term term) {
  for (Trial& trial : reduction_trials()) {
    const Image<T, C> a(trial, std::is_integral_v<T> ? Content::anything : Content::ordinary);
    const Image<u8, std::max(MaskChannels, 1)> mask(trial, Content::mask);
    const auto source = source_of<MaskChannels != 0>(a.mat, mask.mat);
    const std::pair reduction(name, [&](auto&&... rest) { return reduce(source, rest...); });
    const auto found = returned(trial, reduction);
    const Values kept = stored<C>(trial, 1, reduction);
    for (int c = 0; c < C; ++c) {
      CAPTURE(trial.size.width, trial.size.height, c);
      const Values values = chosen(a, MaskChannels == 0 ? nullptr : &mask, all_of(trial.size), c);
      REQUIRE(static_cast<long double>(channel(found, c)) == total(values, term));
      REQUIRE(kept[c] == static_cast<double>(total(values, term)));
    }
  }
}

template <class T, int C, int MaskChannels = 0>
void check_sum() {
  check_total<T, C, MaskChannels>(
      "sum", [](auto&&... all) { return pm::sum(all...); }, [](long double x) { return x; });
}

}  // namespace

TEST_CASE("sum adds each channel of every depth, in any layout") {
  need_device();
  check_sum<u8, 1>();
  check_sum<u8, 3>();
  check_sum<s8, 2>();
  check_sum<u16, 4>();
  check_sum<s16, 3>();
  check_sum<s32, 1>();
  check_sum<f16, 1>();
  check_sum<bf16, 2>();
  check_sum<f32, 1>();
  check_sum<f64, 3>();
}

TEST_CASE("sum takes only what a mask selects") {
  need_device();
  check_sum<u8, 1, 1>();
  check_sum<u8, 3, 3>();
  check_sum<f32, 3, 1>();
}

TEST_CASE("absolute sums, squared sums and counts follow a plain loop") {
  need_device();
  const auto abs_sum = [](auto&&... all) { return pm::abs_sum(all...); };
  check_total<s8, 1>("abs_sum", abs_sum, [](long double x) { return std::abs(x); });
  check_total<f32, 2>("abs_sum", abs_sum, [](long double x) { return std::abs(x); });
  const auto square_sum = [](auto&&... all) { return pm::square_sum(all...); };
  check_total<s8, 1>("square_sum", square_sum, [](long double x) { return x * x; });
  check_total<u16, 1>("square_sum", square_sum, [](long double x) { return x * x; });
  const auto count = [](auto&&... all) { return pm::count_non_zero(all...); };
  check_total<u8, 4, 1>("count_non_zero", count, [](long double x) { return x != 0; });
  check_total<f32, 1>("count_non_zero", count, [](long double x) { return x != 0; });
}

TEST_CASE("a sum reads an expression, under a mask that is one too") {
  need_device();
  for (Trial& trial : reduction_trials()) {
    const Image<u8> a(trial);
    const Image<u8> b(trial);
    std::int64_t squares = 0;
    std::int64_t bright = 0;
    std::int64_t all = 0;
    each_value(a, nullptr, all_of(trial.size), 0, [&](double value, pm::Point at) {
      const auto difference = static_cast<std::int64_t>(value - b(at.y, at.x));
      squares += difference * difference;
      bright += b(at.y, at.x) > 100 ? static_cast<int>(value) : 0;
      all += static_cast<int>(value);
    });
    REQUIRE(pm::square_sum(a.mat - b.mat, trial.stream) == squares);
    REQUIRE(pm::sum(pm::where(a.mat, b.mat > 100), trial.stream) == bright);
    REQUIRE(pm::sum(pm::transpose(a.mat), trial.stream) == all);
  }
}

TEST_CASE("a region's sum and maximum leave out its parent", "[sanitize]") {
  need_device();
  const pm::Mat<u8> parent(pm::Size{40, 10}, 255);
  const pm::Mat<u8> region = parent(pm::Rect{5, 1, 16, 8});
  pm::fill(1, region);
  const pm::Mat<u8> mask = pm::Mat<u8>(pm::Size{23, 8}, 1).col_range(2, 18);
  CHECK(pm::sum(region) == 128);
  CHECK(pm::sum(pm::where(region, mask)) == 128);
  CHECK(pm::min_max(region).max == 1);
}

TEST_CASE("integer sums neither wrap nor round") {
  need_device();
  CHECK(pm::sum(pm::Mat<s32>(pm::Size{8, 1}, s32_max)) == 17179869176);
  CHECK(pm::abs_sum(Image<s8>{-128, 5}.mat) == 133);
  // Odd, and past 2^53.
  CHECK(pm::square_sum(pm::Mat<u16>(pm::Size{1449, 1449}, 65535)) == 4294836225LL * 1449 * 1449);
  const auto past_64_bits = pm::square_sum(pm::Mat<s32>(pm::Size{64, 1}, -0x1p31));
  static_assert(std::is_same_v<decltype(past_64_bits), const double>);
  CHECK(past_64_bits == 0x1p68);
}

TEST_CASE("floats are added and squared in double") {
  need_device();
  CHECK(pm::sum(Image<f32>{0x1p30, 1, 1, 1, 1, 1, 1, 1, -0x1p30}.mat) == 7);
  CHECK(pm::square_sum(Image<f32>{0x1p100, 0x1p100}.mat) == 0x1p201);
}

TEST_CASE("NaN spoils a sum unless it is masked out, and is not zero") {
  need_device();
  const Image<f32> a{1, std::nan(""), -0.0, 2};
  CHECK(std::isnan(pm::sum(a.mat)));
  CHECK(pm::sum(pm::where(a.mat, Image<u8>{1, 0, 1, 1}.mat)) == 3);
  CHECK(pm::count_non_zero(a.mat) == 3);
}

TEST_CASE("the sum of nothing is 0") {
  need_device();
  CHECK(pm::sum(pm::Mat<u8>()) == 0);
  const pm::Mat<f64> to(pm::Size{1, 1}, 9);
  pm::sum(pm::Mat<f32>(pm::Size{0, 5}), to);
  CHECK(values_of(to) == Values{0});
}

TEST_CASE("tall and wide matrices are summed exactly") {
  need_device();
  CHECK(pm::sum(pm::Mat<u8>(pm::Size{600000, 1}, 3)) == 1800000);
  CHECK(pm::sum(pm::Mat<u8>(pm::Size{2, 600000}, 3).col(1)) == 1800000);
}

TEST_CASE("a sum is stored in device or pinned memory, which is allocated if empty", "[sanitize]") {
  need_device();
  const pm::Stream stream;
  const pm::Mat<u8, 3> a(pm::Size{33, 3}, {1, 2, 3}, stream);
  pm::Mat<f64, 3> fresh;
  pm::PinnedMat<f64, 3> pinned;
  const pm::Mat<f64, 3> row(pm::Size{3, 1}, 7, stream);
  pm::sum(a, fresh, stream);
  pm::sum(a, pinned, stream);
  pm::sum(a, row.col(1), stream);
  stream.synchronize();
  CHECK(values_of(fresh) == Values{99, 198, 297});
  CHECK(pinned(0, 0) == pm::Pixel{99.0, 198.0, 297.0});
  CHECK(values_of(row) == Values{7, 7, 7, 99, 198, 297, 7, 7, 7});

  pm::sum(row, row.col(0), stream);
  CHECK(values_of(row.col(0)) == Values{113, 212, 311});
}

TEST_CASE("a wrong mask or destination is refused, and nothing is changed") {
  need_device();
  const pm::Mat<u8> a(pm::Size{4, 3}, 1);
  pm::Mat<f64> empty;
  CHECK(refusal([&] { pm::sum(pm::where(a, a.row(0)), empty); }) ==
        "pitchmat: sum: the mask is 4x1 but the image is 4x3");
  CHECK(empty.empty());
  const pm::Mat<f64> two(pm::Size{2, 1}, 9);
  CHECK(refusal([&] { pm::sum(a, two); }) ==
        "pitchmat: sum: the destination is 2x1 but the result is 1x1");
  CHECK(values_of(two) == Values{9, 9});
#ifndef PITCHMAT_HOST_BACKEND
  double ordinary = 0;
  CHECK_THROWS_AS(pm::sum(a, pm::HostView<f64>(&ordinary, {1, 1})), pm::InvalidArgument);
#endif
}

#ifndef PITCHMAT_HOST_BACKEND
TEST_CASE("a matrix of more than 2^31 pixels is reduced", "[huge]") {
  need_device();
  if (pm::Device::current().memory().free < 3'000'000'000) {
    SKIP("needs 3 GB");
  }
  const pm::Mat<u8> a(pm::Size{50000, 50000}, 1);
  CHECK(pm::sum(a) == 2'500'000'000);
  pm::fill(2, a(pm::Rect{49999, 49999, 1, 1}));
  const auto found = pm::min_max_locations(a);
  CHECK(found.max == 2);
  CHECK(found.max_at == pm::Point{49999, 49999});
  CHECK(found.min_at == pm::Point{0, 0});
}
#endif
