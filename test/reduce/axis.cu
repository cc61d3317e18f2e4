#include <type_traits>

#include "pitchmat/ops/fill.hpp"
#include "pitchmat/ops/reduce_axis.hpp"
#include "reduce/reference.hpp"

namespace {

double reduced(const Values& values, pm::Reduction kind) {
  if (values.empty()) {
    return 0;
  }
  const auto sum = static_cast<double>(total(values));
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  const double answers[] = {sum, sum / static_cast<double>(values.size()), *low, *high};
  return answers[static_cast<int>(kind)];
}

template <class T, class To, int C, bool Masked>
void check_axes() {
  std::vector<Trial> all = trials();
  all.push_back({{9001, 2}, Lie::scattered, 101});
  all.push_back({{3, 2500}, Lie::scattered, 102});
  for (Trial& trial : all) {
    const pm::Size size = trial.size;
    const Image<T, C> a(trial, std::is_integral_v<T> ? Content::anything : Content::ordinary);
    const Image<u8> mask(trial, Content::mask);
    const auto source = source_of<Masked>(a.mat, mask.mat);
    using Kind = pm::Reduction;
    for (const Kind kind : {Kind::sum, Kind::mean, Kind::min, Kind::max}) {
      const auto of = [&](pm::Rect area, int c) {
        return reduced(chosen(a, Masked ? &mask : nullptr, area, c), kind);
      };
      const Image<To, C> column(trial, {1, size.height});
      RUN(trial, pm::reduce_each_row(source, column.mat, kind, stream));
      column.expect([&](int y, int, int c) { return of({0, y, size.width, 1}, c); });
      const Image<To, C> row(trial, {size.width, 1});
      RUN(trial, pm::reduce_each_column(source, row.mat, kind, stream));
      row.expect([&](int, int x, int c) { return of({x, 0, 1, size.height}, c); });
    }
  }
}

}  // namespace

TEST_CASE("each row and each column is reduced, and saturated to the destination") {
  need_device();
  check_axes<u8, u8, 1, false>();
  check_axes<s32, f64, 3, true>();
}

TEST_CASE("rows may be reduced into a column of their own matrix", "[sanitize]") {
  need_device();
  const Image<u8> a({3, 2}, {1, 1}, [](int y, int x, int) { return (10 * y) + x + 1; });
  pm::reduce_each_row(a.mat, a.mat.col(1), pm::Reduction::sum);
  CHECK(a.values() == Values{1, 6, 3, 11, 36, 13});
  pm::reduce_each_column(a.mat, a.mat.row(0), pm::Reduction::max);
  CHECK(a.values() == Values{11, 36, 13, 11, 36, 13});
}

TEST_CASE("rows and columns with no pixels reduce to 0") {
  need_device();
  pm::Mat<u8> column;
  pm::reduce_each_row(pm::Mat<u8>(pm::Size{0, 2}), column, pm::Reduction::min);
  CHECK(values_of(column) == Values{0, 0});
  pm::PinnedMat<u8> row;
  pm::reduce_each_column(pm::Mat<u8>(pm::Size{2, 0}), row, pm::Reduction::mean);
  CHECK((row.size() == pm::Size{2, 1} && row(0, 0) == 0 && row(0, 1) == 0));
  CHECK_THROWS_AS(pm::reduce_each_row(column, row, pm::Reduction::sum), pm::InvalidArgument);
}
