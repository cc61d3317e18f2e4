#include "pitchmat/memory/transfer.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "core/checks.hpp"
#include "memory/pixels.hpp"
#include "pitchmat/memory/pinned_allocator.hpp"
#include "support/gate.hpp"

using pm::Rect;
using pm::Size;

namespace {

constexpr u8 guard = 255;

/// Sends a block up into a region of one parent, and down into a region of another.
template <class Vector>
void check_round_trip(Size size) {
  CAPTURE(size.width, size.height);
  const Size outer{size.width + 3, size.height + 2};
  const Rect inner{1, 1, size.width, size.height};
  Vector block(static_cast<std::size_t>(size.area()) * 3);
  std::vector<u8> expected(static_cast<std::size_t>(outer.area()) * 3, guard);
  Vector back(expected.begin(), expected.end());
  const auto row = static_cast<std::size_t>(size.width) * 3;
  for (std::size_t i = 0; i < block.size(); ++i) {
    block[i] = static_cast<u8>(i % 251);
    expected[(((i / row) + 1) * (row + 9)) + 3 + (i % row)] = block[i];
  }
  const pm::Stream stream(pm::StreamFlags::non_blocking);
  pm::Mat<u8, 3> device;
  pm::upload(pm::host_view<3>(back, outer), device, stream);
  pm::upload(pm::host_view<3>(block, size), device(inner), stream);
  const bool uploaded = elements_of(device, stream) == expected;
  CHECK(uploaded);

  const std::vector<u8> zeros(static_cast<std::size_t>(outer.area()) * 3);
  pm::upload(pm::host_view<3>(zeros, outer), device, stream);
  pm::upload(pm::host_view<3>(block, size), device(inner), stream);
  pm::download(device(inner), pm::host_view<3>(back, outer)(inner), stream);
  stream.synchronize();
  CHECK(std::equal(back.begin(), back.end(), expected.begin()));
}

}  // namespace

TEST_CASE("regions go up and down without touching their neighbours", "[transfer]") {
  need_device();
  for (const Size size : {Size{1, 1}, Size{17, 5}, Size{70000, 1}, Size{1, 70000}}) {
    check_round_trip<std::vector<u8>>(size);
    check_round_trip<std::vector<u8, pm::PinnedAllocator<u8>>>(size);
  }
}

TEST_CASE("a column of 600000 rows goes up and down exactly", "[transfer]") {
  need_device();
  const Size size{1, 600000};
  const pm::PinnedMat<s32> source(size);
  std::iota(source.data(), source.data() + size.height, 0);
  const pm::Mat<s32> parent(Size{2, size.height});
  pm::PinnedMat<s32> back;
  pm::upload(source, parent.col(1));
  pm::download(parent.col(1), back);
  CHECK(std::equal(source.data(), source.data() + size.height, back.data()));
}

TEST_CASE("ordinary memory has been read, or written, when a transfer returns", "[transfer]") {
  need_device();
  const pm::Stream stream(pm::StreamFlags::non_blocking);
  std::vector<s32> values(64, 7);
  pm::Mat<s32> device;
  delay(stream);
  pm::upload(pm::host_view(values, {8, 8}), device, stream);
  std::fill(values.begin(), values.end(), 9);
  delay(stream);
  pm::download(device, pm::host_view(values, {8, 8}), stream);
  CHECK(values == std::vector<s32>(64, 7));
}

TEST_CASE("pinned transfers happen when the stream gets there", "[transfer][gate]") {
  need_device();
  const pm::Stream stream(pm::StreamFlags::non_blocking);
  const pm::PinnedMat<s32> source({8, 8}, 7);
  const pm::PinnedMat<s32> target({8, 8}, 0);
  const pm::Mat<s32> device(Size{8, 8});
  Gate gate(stream);
  pm::upload(source, device, stream);
  pm::download(device, target.view(), stream);
  CHECK(holds_only(target, 0));
  gate.open();
  stream.synchronize();
  CHECK(holds_only(target, 7));
}

TEST_CASE("a destination of the right size is written in place", "[transfer]") {
  need_device();
  pm::Mat<s32> device(Size{4, 4});
  const pm::Mat<s32> alias = device;
  pm::upload(pm::PinnedMat<s32>({4, 4}, 3), device);
  CHECK(holds_only(alias, 3));
}

TEST_CASE("a transfer to the wrong size is rejected and changes nothing", "[transfer]") {
  need_device();
  pm::PinnedMat<s32> host({4, 3}, 1);
  pm::Mat<s32> device;
  pm::upload(pm::PinnedMat<s32>({3, 4}, 2), device);
  const pm::Mat<s32> constant;
  CHECK_REJECTS(pm::upload(host, device), "upload: the destination is 3x4 but the result is 4x3");
  CHECK_REJECTS(pm::upload(host, constant), "upload: the destination is 0x0 but the result is 4x3");
  CHECK_REJECTS(pm::download(device, host),
                "download: the destination is 4x3 but the result is 3x4");
  CHECK_REJECTS(pm::download(constant, host),
                "download: the destination is 4x3 but the result is 0x0");
  CHECK(holds_only(host, 1));
  CHECK(holds_only(device, 2));
}

TEST_CASE("a transfer of nothing allocates nothing", "[transfer]") {
  pm::Mat<s32> device;
  pm::upload(pm::HostView<const s32>(), device);
  CHECK(device.data() == nullptr);
}

TEST_CASE("a transfer between overlapping parts of mapped memory is rejected", "[transfer]") {
  need_device();
  const pm::PinnedMat<s32> host({4, 3}, 1, pm::PinnedKind::mapped);
  CHECK_REJECTS(pm::upload(host.row_range(0, 2), host.mapped().row_range(1, 3)),
                "upload: the source and the destination overlap in host memory");
  CHECK_NOTHROW(pm::upload(host, host.mapped()));
}
