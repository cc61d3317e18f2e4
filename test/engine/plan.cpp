#include <algorithm>
#include <cstdint>
#include <vector>

#include "pitchmat/engine/places.hpp"
#include "support/board.hpp"

namespace {

using namespace pitchmat::detail;  // NOLINT(google-build-using-namespace)

/// Walks every thread of a plan, and returns whether each unit is taken once, with the packs
/// aligned and clear of the margins.
template <int N, int Count, bool DownColumns>
bool covers(Extent extent, Anchor anchor, bool shifted) {
  const Plan plan = make_plan(extent, anchor, {N, Count, DownColumns}, shifted);
  std::vector<int> taken(static_cast<std::size_t>(extent.rows * extent.length));
  bool right = true;
  const auto take = [&](const auto& places, int units) {
    int j = 0;
    for (const std::int64_t x : places.x) {
      if (!places.real[j++]) {
        continue;
      }
      const std::int64_t margin = shifted && units > 1 ? N : 0;
      const std::uint64_t address =
          anchor.address + (places.y * anchor.pitch) + (x * anchor.unit_bytes);
      right = right && places.y < extent.rows && x >= margin &&
              x + units + margin <= extent.length &&
              (units == 1 || address % word_bytes(N * anchor.unit_bytes) == 0);
      for (int i = 0; right && i < units; ++i) {
        ++taken[(places.y * extent.length) + x + i];
      }
    }
  };
  for (std::uint64_t t = 0; t < std::uint64_t{plan.edge_blocks} * tuning::threads_per_block; ++t) {
    take(edge_places<N, tuning::edge_units_per_thread, DownColumns>(plan, t), 1);
  }
  for (std::uint64_t t = 0; t < std::uint64_t{plan.body.blocks()} * tuning::threads_per_block;
       ++t) {
    take(body_places<N, Count, DownColumns>(plan, t), N);
  }
  return right && std::all_of(taken.begin(), taken.end(), [](int times) { return times == 1; });
}

template <int N, int Count, bool DownColumns = false>
void check_plans(int element, int channels) {
  Trial random{{}, Lie::scattered, 1, pm::Stream::default_stream()};
  for (int round = 0; round < 120; ++round) {
    const Extent extent{1 + random.below(round % 8 == 0 ? 140 : 4),
                        1 + random.below(round % 8 == 1 ? 1500 : 70)};
    const auto pitch =
        static_cast<std::size_t>(((extent.length * channels) + random.below(20)) * element);
    const Anchor anchor{4096 + (static_cast<std::uintptr_t>(random.below(64)) * element), pitch,
                        element * channels};
    CAPTURE(extent.rows, extent.length, anchor.address, pitch);
    REQUIRE(covers<N, Count, DownColumns>(extent, anchor, round % 3 == 0));
  }
}

}  // namespace

TEST_CASE("a plan takes every unit once, in aligned packs", "[plan]") {
  check_plans<16, 2>(1, 1);
  check_plans<4, 4>(1, 1);
  check_plans<2, 2>(8, 1);
  check_plans<16, 1>(1, 3);
  check_plans<4, 2>(4, 3);
  check_plans<4, 2>(1, 4);
  check_plans<8, 2, true>(2, 1);
}

TEST_CASE("an aligned matrix has no edges, and a misaligned one keeps most of its packs",
          "[plan]") {
  const Plan whole = make_plan({1, 3840L * 2160}, {4096, 3840, 1}, {16, 2, false}, false);
  CHECK(whole.edge_blocks == 0);
  CHECK(whole.body.items == 518400);
  const Plan region = make_plan({2159, 3L * 3839}, {4096 + 11523, 11520, 1}, {16, 2, false}, true);
  CHECK(region.body.items >= 710);
}

TEST_CASE("rows are found exactly past 2^32 threads", "[plan]") {
  for (const std::int64_t items : {1L, 7L, 64L, 100000L, 4000000000L}) {
    const int rows = items > 100000 ? 4 : (items > 64 ? 200000 : 2147483647);
    const Deal deal(rows, items, 2, false);
    for (const int y : {1, rows / 3, rows - 1}) {
      const std::uint64_t first = std::uint64_t{deal.threads_per_row} * y;
      CHECK(deal.share<2, false>(first).y == y);
      CHECK(deal.share<2, false>(first).first == 0);
      CHECK(deal.share<2, false>(first - 1).y == y - 1);
    }
    CHECK(deal.share<2, false>(deal.threads).left == 0);
  }
}
