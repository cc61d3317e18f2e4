#include <algorithm>
#include <cstddef>

#include "support/check.hpp"

namespace {

u8 pattern(std::size_t index) {
  return static_cast<u8>(index % 251);
}

pm::Mat<u8> patterned(pm::Size size, pm::Rows rows = pm::Rows::packed) {
  need_device();
  std::vector<u8> host(static_cast<std::size_t>(size.area()));
  for (std::size_t i = 0; i < host.size(); ++i) {
    host[i] = pattern(i);
  }
  pm::Mat<u8> mat(size, rows);
  pm::upload(pm::host_view(host, size), mat);
  return mat;
}

/// How many elements, in row order, differ from `expected(index)`.
template <class T, class Expected>
std::size_t mistakes(const pm::Mat<T>& mat, Expected expected) {
  std::vector<T> host(static_cast<std::size_t>(mat.size().area()));
  pm::download(mat, pm::host_view(host, mat.size()));
  std::size_t count = 0;
  for (std::size_t i = 0; i < host.size(); ++i) {
    count += host[i] == expected(i) ? 0 : 1;
  }
  return count;
}

}  // namespace

TEST_CASE("one column and one row of 600000 are squared exactly", "[shapes]") {
  for (const pm::Mat<u8>& from :
       {patterned({1, 600000}), patterned({1, 600000}, pm::Rows::padded), patterned({600000, 1})}) {
    pm::Mat<u16> to;
    pm::square(from, to);
    CHECK(mistakes(to, [](std::size_t i) { return pattern(i) * pattern(i); }) == 0);
  }
}

TEST_CASE("more rows than a grid is high are transposed, either way", "[shapes]") {
  constexpr int rows = 1048561;
  pm::Mat<u8> wide;
  pm::Mat<u8> tall;
  pm::transpose(patterned({4, rows}), wide);
  CHECK(mistakes(wide, [](std::size_t i) { return pattern((i % rows * 4) + (i / rows)); }) == 0);
  pm::transpose(wide, tall);
  CHECK(mistakes(tall, pattern) == 0);
}

TEST_CASE("8,000,000 bytes are copied one place to the right", "[shapes]") {
  const pm::Mat<u8> row = patterned({8000001, 1});
  pm::copy(row.col_range(0, 8000000), row.col_range(1, 8000001));
  CHECK(mistakes(row, [](std::size_t i) { return pattern(i == 0 ? 0 : i - 1); }) == 0);
}

#ifndef PITCHMAT_HOST_BACKEND
TEST_CASE("offsets past 2^32 reach the right pixels", "[shapes][huge]") {
  need_device();
  if (pm::Device::current().memory().free < std::size_t{8} << 30) {
    SKIP("needs 8 GiB of device memory");
  }
  const pm::BufferPool pool;
  for (const pm::Size size : {pm::Size{40001, 40000}, pm::Size{1600000001, 1}}) {
    const pm::Mat<u8, 3> image(size, {1, 2, 3}, pool);
    const pm::Mat<u8> mask(size, 0, pool);
    const pm::Rect last{size.width - 100, size.height - 1, 100, 1};
    pm::fill(1, mask(last).col_range(50, 100));
    pm::add(image, {10, 20, 30}, pm::masked(image, mask));
    const Values end = values_of(image(last));
    CHECK(Values(end.begin() + 147, end.begin() + 153) == Values{1, 2, 3, 11, 22, 33});
    CHECK(std::count(end.begin(), end.end(), 33) == 50);
    CHECK(values_of(image({0, 0, 1, 1})) == Values{1, 2, 3});
  }
}
#endif
