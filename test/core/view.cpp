#include "pitchmat/core/view.hpp"

#include <climits>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "core/checks.hpp"

using pm::Rect;
using pm::Size;

static_assert(std::is_trivially_copyable_v<pm::View<f16, 3>>);
static_assert(std::is_convertible_v<pm::View<u8>, pm::View<const u8>>);
static_assert(!std::is_convertible_v<pm::View<const u8>, pm::View<u8>>);
static_assert(!std::is_convertible_v<pm::HostView<u8>, pm::View<const u8>>);

TEST_CASE("a view of every format addresses its elements by pitch", "[view]") {
  for_each_format([](auto format) {
    using T = typename decltype(format)::Element;
    constexpr int c = decltype(format)::channels;
    constexpr int stride = (5 * c) + 3;
    T data[4 * stride]{};
    const pm::HostView<T, c> view(data, {5, 4}, stride * sizeof(T));
    CHECK(view.row_bytes() == sizeof(T) * 5 * c);
    CHECK(&view(3, 2, c - 1) - data == (3 * stride) + (3 * c) - 1);
    CHECK(static_cast<void*>(&view(3, 2)) == data + (3 * stride) + (2 * c));
    CHECK(view(Rect{1, 2, 3, 2}).ptr(1) - data == (3 * stride) + c);
  });
}

TEST_CASE("a view is continuous when it is packed or has one row", "[view]") {
  s16 data[24]{};
  const pm::HostView<s16, 2> packed(data, {4, 3});
  CHECK(packed.pitch() == 16);
  CHECK(packed.continuous());
  CHECK(packed.row_range(1, 3).continuous());
  CHECK(packed(Rect{1, 1, 2, 1}).continuous());
  CHECK_FALSE(packed.col_range(0, 3).continuous());
}

TEST_CASE("rows, columns and ranges are regions of a view", "[view]") {
  s32 data[12] = {0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23};
  const pm::HostView<const s32> view = pm::HostView<s32>(data, {4, 3});
  CHECK(view.row(2).size() == Size{4, 1});
  CHECK(view.row(2)(0, 1) == 21);
  CHECK(view.col(3).size() == Size{1, 3});
  CHECK(view.col(3)(1, 0) == 13);
  CHECK(view.row_range(1, 3).col_range(1, 4).size() == Size{3, 2});
  CHECK(view.row_range(1, 3).col_range(1, 4)(1, 2) == 23);
  CHECK(view.col_range(4, 4).empty());
  CHECK(pm::View<u8>()(Rect{}).empty());
}

TEST_CASE("reshape regroups a view's elements in place", "[view]") {
  s32 data[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const pm::HostView<s32> view(data, {6, 2});
  CHECK(view.reshape<3>().size() == Size{2, 2});
  CHECK(view.reshape<3>()(1, 1) == pm::Pixel{9, 10, 11});
  CHECK(view.reshape(4).size() == Size{3, 4});
  CHECK(view.reshape(4)(2, 1) == 7);
  CHECK(view.reshape<4>(3)(2, 0) == pm::Pixel{8, 9, 10, 11});
  CHECK(view.col_range(1, 5).reshape<2>()(1, 1) == pm::Pixel{9, 10});
}

TEST_CASE("a view with a bad layout is rejected", "[view]") {
  using View = pm::View<s32>;
  s32 data[8]{};
  auto* odd = reinterpret_cast<s32*>(reinterpret_cast<char*>(data) + 2);
  CHECK_REJECTS(View(data, {-1, 2}), "view: the size -1x2 is negative");
  CHECK_REJECTS(View(nullptr, {2, 2}), "view: the pointer is null but the size is 2x2");
  CHECK_REJECTS(View(odd, {2, 2}), "view: the address is not a multiple of the element's 4 bytes");
  CHECK_REJECTS(View(data, {2, 2}, 10),
                "view: the pitch 10 is not a multiple of the element's 4 bytes");
  CHECK_REJECTS(View(data, {2, 2}, 4), "view: the pitch 4 is less than a row's 8 bytes");
  CHECK_REJECTS(View(data, {2, 2}, std::size_t{1} << 62),
                "view: 2 rows of 4611686018427387904 bytes do not fit the address space");
}

TEST_CASE("a region outside its view is rejected", "[view]") {
  u8 data[12]{};
  const pm::View<u8> view(data, {4, 3});
  CHECK_REJECTS(view(Rect{2, 0, 3, 1}), "region: 3x1 at (2, 0) does not lie inside 4x3");
  CHECK_REJECTS(view(Rect{0, -1, 1, 1}), "region: 1x1 at (0, -1) does not lie inside 4x3");
  CHECK_REJECTS(view(Rect{1, 1, -1, 1}), "region: -1x1 at (1, 1) does not lie inside 4x3");
  CHECK_REJECTS(view(Rect{0, 2, 1, INT_MAX}),
                "region: 1x2147483647 at (0, 2) does not lie inside 4x3");
  CHECK_REJECTS(view.row(3), "region: 4x1 at (0, 3) does not lie inside 4x3");
  CHECK_REJECTS(view.col(-1), "region: 1x3 at (-1, 0) does not lie inside 4x3");
  CHECK_REJECTS(view.row_range(2, 1), "row_range: [2, 1) does not lie inside [0, 3)");
  CHECK_REJECTS(view.col_range(0, 5), "col_range: [0, 5) does not lie inside [0, 4)");
}

TEST_CASE("a reshape that does not fit is rejected", "[view]") {
  u8 data[12]{};
  const pm::View<u8> view(data, {4, 3});
  CHECK_REJECTS(view.reshape(5), "reshape: 12 elements do not divide into 5 rows");
  CHECK_REJECTS(view.reshape(0), "reshape: 12 elements do not divide into 0 rows");
  CHECK_REJECTS(view.reshape<3>(), "reshape: a row of 4 elements does not divide into pixels of 3");
  CHECK_REJECTS(view.col_range(0, 2).reshape(1),
                "reshape: rows with gaps between them cannot go from 3 to 1");
  CHECK_REJECTS(pm::View<u8>(data, {50000, 50000}).reshape(1),
                "reshape: 2500000000 columns are more than the limit of 2147483647");
}

TEST_CASE("host_view covers a container of exactly the right size", "[view]") {
  const std::vector<f32> values{1, 2, 3, 4, 5, 6};
  const pm::HostView<const f32, 3> view = pm::host_view<3>(values, {1, 2});
  CHECK(view(1, 0, 1) == 5);
  CHECK_REJECTS(pm::host_view<2>(values, {2, 2}),
                "host_view: the container has 6 elements but 2x2 with 2 channels needs 8");
}
