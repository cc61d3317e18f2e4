#include <type_traits>
#include <vector>

#include "pitchmat/ops/fill.hpp"
#include "pitchmat/ops/integral.hpp"
#include "reduce/reference.hpp"

namespace {

template <class T, class To, int C, bool Squares, bool Masked = false>
void check_integral() {
  std::vector<Trial> all = trials();
  all.push_back({{530, 17}, Lie::scattered, 101});
  all.push_back({{5, 271}, Lie::scattered, 102});
  for (Trial& trial : all) {
    const auto [width, height] = trial.size;
    const Image<T, C> a(trial, std::is_integral_v<T> ? Content::anything : Content::ordinary);
    const Image<u8> mask(trial, Content::mask);
    const Image<To, C> to(trial, {width + 1, height + 1});
    if constexpr (Squares) {
      RUN(trial, pm::square_integral(a.mat, to.mat, stream));
    } else if constexpr (Masked) {
      RUN(trial, pm::integral(pm::where(a.mat, mask.mat), to.mat, stream));
    } else {
      RUN(trial, pm::integral(a.mat, to.mat, stream));
    }
    std::vector<Values> sums(height + 1, Values(static_cast<std::size_t>(width + 1) * C));
    for (int y = 0; y < height; ++y) {
      for (int i = 0; i < width * C; ++i) {
        const double value = Masked && mask(y, i / C) == 0 ? 0 : a(y, i / C, i % C);
        sums[y + 1][i + C] =
            (Squares ? value * value : value) + sums[y][i + C] + sums[y + 1][i] - sums[y][i];
      }
    }
    to.expect([&](int y, int x, int c) { return sums[y][(x * C) + c]; });
  }
}

}  // namespace

TEST_CASE("an integral holds the sum above and to the left of each place") {
  need_device();
  check_integral<u8, s32, 1, false>();
  check_integral<f32, f64, 3, false, true>();
  check_integral<u16, f64, 2, true>();
}

TEST_CASE("an integral is saturated or rounded only when it is stored", "[sanitize]") {
  need_device();
  check_integral<s16, s16, 1, false>();
}

TEST_CASE("an integral allocates only when it is the stream's largest so far") {
  need_device();
  const pm::Stream stream;
  const pm::Mat<u8> ones(pm::Size{40, 30}, 1);
  const pm::Mat<s32> sums(pm::Size{41, 31});
  pm::integral(ones.row(0), sums.row_range(0, 2), stream);
  pm::integral(ones, sums, stream);
  const auto allocations = pm::BufferPool::default_pool().statistics().allocations;
  pm::integral(ones, sums, stream);
  pm::integral(ones.row(0), sums.row_range(0, 2), stream);
  CHECK(pm::BufferPool::default_pool().statistics().allocations == allocations);
  CHECK(values_of(sums).back() == 1200);
}

TEST_CASE("an integral may overwrite its own source") {
  need_device();
  const pm::Mat<s16> a(pm::Size{3, 3}, 1);
  pm::integral(a(pm::Rect{0, 0, 2, 2}), a);
  CHECK(values_of(a) == Values{0, 0, 0, 0, 1, 2, 0, 2, 4});
}

TEST_CASE("the integral of nothing is a border of zeros") {
  need_device();
  pm::Mat<s32> to;
  pm::integral(pm::Mat<u8>(pm::Size{2, 0}), to);
  CHECK(to.size() == pm::Size{3, 1});
  CHECK(values_of(to) == Values{0, 0, 0});
  CHECK_THROWS_AS(pm::integral(pm::Mat<u8>(pm::Size{3, 1}), to), pm::InvalidArgument);
}
