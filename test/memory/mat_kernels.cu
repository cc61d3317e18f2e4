#include <vector>

#include "memory/pixels.hpp"
#include "pitchmat/memory/buffer_pool.hpp"
#include "pitchmat/ops/copy.hpp"
#include "pitchmat/ops/fill.hpp"

TEST_CASE("a device matrix is made with a fill value, wherever it is placed", "[mat]") {
  need_device();
  const pm::Stream stream(pm::StreamFlags::non_blocking);
  const pm::BufferPool pool;
  CHECK(elements_of(pm::Mat<u8, 3>({1, 2}, {-5, 2.5, 300})) ==
        std::vector<u8>{0, 2, 255, 0, 2, 255});
  CHECK(holds_only(pm::Mat<s32>({9, 4}, 0), 0, stream));
  CHECK(holds_only(pm::Mat<s32>({9, 4}, 5, stream), 5, stream));
  const pm::Mat<s32> placed({9, 4}, 6, {pool, pm::Rows::padded}, stream);
  CHECK(holds_only(placed, 6, stream));
  CHECK(pool.statistics().used == 1024);
}

TEST_CASE("a device clone is deep and packed", "[mat]") {
  need_device();
  const pm::Stream stream;
  const std::vector<s32> values{1, 2, 3, 4, 5, 6, 7, 8, 9};
  pm::Mat<s32> parent;
  pm::upload(pm::host_view(values, {3, 3}), parent);
  const pm::Mat<s32> clone = parent(pm::Rect{1, 1, 2, 2}).clone(stream);
  pm::fill(0, parent, stream);
  CHECK(clone.pitch() == 8);
  CHECK(clone.locate().parent == pm::Size{2, 2});
  CHECK(elements_of(clone, stream) == std::vector{5, 6, 8, 9});
  CHECK(parent.row_range(1, 1).clone().size() == pm::Size{3, 0});
}

TEST_CASE("a kernel writes mapped pinned memory where it is", "[mat][pinned]") {
  need_device();
  const pm::PinnedMat<s32> host({6, 4}, 1, {pm::PinnedKind::mapped, pm::Rows::padded});
  pm::fill(8, host.row_range(1, 3).mapped());
  CHECK(holds_only(host.row(0), 1));
  CHECK(holds_only(host.row_range(1, 3), 8));
  CHECK(holds_only(host.row(3), 1));
}
