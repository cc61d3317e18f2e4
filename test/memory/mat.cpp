#include "pitchmat/memory/mat.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <climits>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "memory/pixels.hpp"
#include "support/gate.hpp"

using pm::Point;
using pm::Rect;
using pm::Size;

namespace {

using OnDevice = pm::Mat<s16, 3>;
using OnHost = pm::PinnedMat<s16, 3>;

template <class M>
Rect place_of(const M& mat) {
  const Point offset = mat.locate().offset;
  return {offset.x, offset.y, mat.cols(), mat.rows()};
}

}  // namespace

static_assert(!std::is_constructible_v<OnDevice, OnHost>);
static_assert(!std::is_constructible_v<OnDevice, pm::HostView<s16, 3>>);

TEMPLATE_TEST_CASE("an empty matrix has no memory and needs no device", "[mat]", OnDevice, OnHost) {
  CHECK(TestType().empty());
  CHECK(TestType().grow({1, 1, 1, 1}).empty());
  const TestType flat(Size{5, 0});
  CHECK(flat.size() == Size{5, 0});
  CHECK(flat.data() == nullptr);
}

TEMPLATE_TEST_CASE("rows are packed unless padding is asked for", "[mat]", OnDevice, OnHost) {
  need_device();
  const TestType packed(Size{43, 2});
  CHECK(packed.pitch() == 258);
  CHECK(packed.continuous());
  CHECK(packed.device() == pm::Device::current());
  const TestType padded({43, 2}, pm::Rows::padded, pm::Stream());
  CHECK(padded.pitch() == 512);
  CHECK(padded.row_bytes() == 258);
  CHECK(reinterpret_cast<std::uintptr_t>(padded.ptr(1)) % 256 == 0);
  CHECK(TestType({128, 2}, pm::Rows::padded).pitch() == 768);
}

TEMPLATE_TEST_CASE("a copy is shallow and a move leaves nothing", "[mat]", OnDevice, OnHost) {
  need_device();
  TestType first(Size{4, 4});
  const TestType copy = first;
  CHECK(copy.data() == first.data());
  const TestType moved = std::move(first);
  CHECK(moved.data() == copy.data());
  CHECK(first.empty());  // NOLINT(bugprone-use-after-move)
  CHECK(first.locate().parent == Size{});
}

TEMPLATE_TEST_CASE("regions of regions know their place", "[mat]", OnDevice, OnHost) {
  need_device();
  const TestType parent(Size{10, 8});
  const TestType region = parent(Rect{2, 3, 6, 4});
  CHECK(region.data() - parent.data() == 96);
  CHECK(place_of(region(Rect{1, 1, 2, 2})) == Rect{3, 4, 2, 2});
  CHECK(place_of(region.row(1)) == Rect{2, 4, 6, 1});
  CHECK(place_of(region.col(5)) == Rect{7, 3, 1, 4});
  CHECK(place_of(region.row_range(2, 4)) == Rect{2, 5, 6, 2});
  CHECK(place_of(region.col_range(1, 4)) == Rect{3, 3, 3, 4});
  CHECK(region.row(1).col(2).locate().parent == Size{10, 8});
}

TEMPLATE_TEST_CASE("a region grows as far as its parent, not into padding", "[mat]", OnDevice,
                   OnHost) {
  need_device();
  const TestType parent({10, 10}, pm::Rows::padded);
  const TestType region = parent(Rect{2, 3, 4, 4});
  CHECK(region.locate().parent == Size{10, 10});
  CHECK(region.locate().offset == Point{2, 3});
  CHECK(place_of(region.grow({0, 0, 0, 100})) == Rect{2, 3, 8, 4});
  CHECK(place_of(region.grow({1, 2, -1, 3})) == Rect{3, 2, 6, 7});
  CHECK(region.grow({1, 2, -1, 3}).data() - parent.data() == 256 + 9);
  CHECK(place_of(region.grow({INT_MAX, INT_MAX, INT_MAX, INT_MAX})) == Rect{0, 0, 10, 10});
  CHECK(place_of(region.grow({-2, -2, 0, 0}).grow({2, 2, 0, 0})) == Rect{2, 3, 4, 4});
  CHECK_REJECTS(region.grow({0, 0, -3, -2}), "grow: 4x4 would shrink to -1x4");
}

TEMPLATE_TEST_CASE("a reshaped matrix shares memory and is its own parent", "[mat]", OnDevice,
                   OnHost) {
  need_device();
  const TestType parent(Size{4, 6});
  const auto reshaped = parent.row_range(2, 4).template reshape<2>(3);
  CHECK(reshaped.data() == parent.data() + 24);
  CHECK(reshaped.pitch() == 16);
  CHECK(place_of(reshaped.grow({9, 9, 9, 9})) == Rect{0, 0, 4, 3});
  CHECK(parent.template reshape<1>().size() == Size{12, 6});
}

TEMPLATE_TEST_CASE("a matrix rejects bad sizes and regions", "[mat]", OnDevice, OnHost) {
  need_device();
  CHECK_REJECTS(TestType(Size{3, -2}), "Mat: the size 3x-2 is negative");
  CHECK_REJECTS(TestType(Size{INT_MAX, INT_MAX}),
                "Mat: 2147483647 rows of 12884901882 bytes do not fit the address space");
  const TestType region = TestType(Size{8, 8})(Rect{1, 1, 4, 3});
  CHECK_REJECTS(region(Rect{1, 1, 4, 1}), "region: 4x1 at (1, 1) does not lie inside 4x3");
  CHECK_REJECTS(region.row_range(0, 4), "row_range: [0, 4) does not lie inside [0, 3)");
  CHECK_REJECTS(region.reshape(1), "reshape: rows with gaps between them cannot go from 3 to 1");
  CHECK_REJECTS(TestType(region.data(), {4, 3}, 22),
                "view: the pitch 22 is less than a row's 24 bytes");
}

TEST_CASE("a pinned matrix's fill value is saturated", "[mat]") {
  need_device();
  CHECK(pm::PinnedMat<u8, 3>({2, 2}, {-5, 2.5, 300})(1, 1) == pm::Pixel<u8, 3>{0, 2, 255});
  CHECK(pm::PinnedMat<u8, 2>({2, 2}, 9, pm::Rows::padded)(1, 1) == pm::Pixel<u8, 2>{9, 9});
  CHECK(std::signbit(pm::PinnedMat<f32>({2, 2}, -0.0)(1, 1)));
}

TEST_CASE("a matrix over someone else's pointer uses their pitch and frees nothing", "[mat]") {
  need_device();
  std::vector<s32> values{1, 2, 3, 4, 5, 6, 7, 8};
  const pm::Mat<s32> owner(Size{8, 1});
  pm::upload(pm::PinnedMat<s32>(values.data(), {8, 1}), owner);
  CHECK(elements_of(pm::Mat<s32>(owner.data() + 1, {2, 2}, 16)) == std::vector{2, 3, 6, 7});
  CHECK(elements_of(pm::Mat<s32, 2>(owner.data(), {1, 2})) == std::vector{1, 2, 3, 4});
  CHECK(elements_of(pm::Mat<s32>(owner.view())) == values);
}

#ifndef PITCHMAT_HOST_BACKEND
TEST_CASE("a pointer to the wrong side's memory is rejected", "[mat]") {
  need_device();
  s32 ordinary[4]{};
  const pm::Mat<s32> device(Size{2, 2});
  CHECK_REJECTS(pm::Mat<s32>(ordinary, {2, 2}), "Mat: the pointer is to ordinary host memory");
  CHECK_REJECTS(pm::PinnedMat<s32>(device.data(), {2, 2}), "Mat: the pointer is to device memory");
}
#endif

TEST_CASE("a pinned clone is deep and packed, and waits for a download", "[mat]") {
  need_device();
  const pm::Stream stream(pm::StreamFlags::non_blocking);
  pm::Mat<s32> device;
  pm::upload(pm::PinnedMat<s32>({5, 3}, 7), device);
  const pm::PinnedMat<s32> target({5, 3}, 0, pm::Rows::padded);
  delay(stream);
  pm::download(device, target, stream);
  const pm::PinnedMat<s32> clone = target.clone();
  target(2, 4) = 1;
  CHECK(clone.pitch() == 20);
  CHECK(holds_only(clone, 7));
}
