#include "pitchmat/interop/print.hpp"

#include <iomanip>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "pitchmat/expr/bitwise.hpp"
#include "support/gate.hpp"
#include "support/support.hpp"

namespace {

template <class... Things>
std::string printed(const Things&... things) {
  std::ostringstream out;
  (out << ... << things);
  return out.str();
}

}  // namespace

TEST_CASE("sizes and pixels print as numbers", "[print]") {
  CHECK(printed(pm::Size{4, 3}, ' ', pm::Point{1, 2}, ' ', pm::Rect{1, 2, 4, 3}) ==
        "4x3 (1, 2) 4x3 at (1, 2)");
  CHECK(printed(pm::Pixel<s8, 3>{65, -1, 0}) == "(65, -1, 0)");
  CHECK(printed(pm::Pixel{f16(0.5)}, ' ', pm::Scalar{1, 2.5}) == "0.5 (1, 2.5)");
}

TEST_CASE("a matrix prints a row a line, in the stream's format", "[print]") {
  const std::vector<f32> values{1, 2.5F, 30, 4, 5, 6, 7, 8};
  CHECK(printed(pm::host_view<2>(values, {2, 2})) == "[[(1, 2.5), (30, 4)],\n [(5, 6), (7, 8)]]");
  CHECK(printed(std::fixed, std::setprecision(1), std::setw(4),
                pm::host_view(values, {4, 2}).col_range(1, 3),
                '!') == "[[ 2.5, 30.0],\n [ 6.0,  7.0]]!");
  CHECK(printed(pm::Mat<u8>()) == "[]");
}

TEST_CASE("a large matrix prints its corners", "[print]") {
  std::vector<s32> values(std::size_t{17} * 100);
  std::iota(values.begin(), values.end(), 0);
  const auto view = pm::host_view(values, {100, 17});
  CHECK(printed(view.row(1)) == "[[100, 101, 102, ..., 197, 198, 199]]");
  CHECK(printed(view.col(0)) == "[[0],\n [100],\n [200],\n ...,\n [1400],\n [1500],\n [1600]]");
  CHECK(printed(view(pm::Rect{0, 0, 16, 1})) ==
        "[[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]]");
}

TEST_CASE("printing waits for the work that writes the matrix", "[print]") {
  need_device();
  const pm::Stream stream(pm::StreamFlags::non_blocking);
  const pm::PinnedMat<u8, 2> source({2, 1}, {65, 200});
  const pm::PinnedMat<u8, 2> back({2, 1}, 0);
  const pm::Mat<u8, 2> mat({2, 1});
  delay(stream);
  pm::upload(source, mat, stream);
  CHECK(printed(mat) == "[[(65, 200), (65, 200)]]");
  CHECK(printed(mat.view().col(1)) == "[[(65, 200)]]");
  delay(stream);
  pm::download(mat, back, stream);
  CHECK(printed(back) == "[[(65, 200), (65, 200)]]");
}
