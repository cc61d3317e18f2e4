#include <cstdint>

#include "engine/covers.hpp"
#include "support/board.hpp"
#include "support/support.hpp"

namespace {

using namespace pitchmat::detail;  // NOLINT(google-build-using-namespace)

template <int N, int Count, bool DownColumns = false>
void check_plans(int element, int channels) {
  Trial random{{}, Lie::scattered, 1, Mode::plain, pm::Stream::default_stream()};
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
  const Plan whole = make_plan({1, 3840LL * 2160}, {4096, 3840, 1}, {16, 2, false}, false);
  CHECK(whole.edge_blocks == 0);
  CHECK(whole.body.items == 518400);
  const Plan region = make_plan({2159, 3LL * 3839}, {4096 + 11523, 11520, 1}, {16, 2, false}, true);
  CHECK(region.body.items >= 710);
}

TEST_CASE("rows are found exactly past 2^32 threads", "[plan]") {
  for (const std::int64_t items : {1LL, 7LL, 64LL, 100000LL, 4000000000LL}) {
    const int rows = items > 100000 ? 4 : (items > 64 ? 200000 : 2147483647);
    const ThreadMap map(rows, items, 2, false);
    for (const int y : {1, rows / 3, rows - 1}) {
      const std::uint64_t first = std::uint64_t{map.threads_per_row} * y;
      CHECK(map.range_of<2, false>(first).y == y);
      CHECK(map.range_of<2, false>(first).first == 0);
      CHECK(map.range_of<2, false>(first - 1).y == y - 1);
    }
    CHECK(map.range_of<2, false>(map.threads).left == 0);
  }
}

TEST_CASE("a plan whose counts would overflow is refused", "[plan]") {
  const auto outcome = [](Extent extent, TilePolicy policy) {
    return refusal([&] { make_plan(extent, {4096, 0, 8}, policy, false); });
  };
  CHECK(
      outcome({1, (1LL << 32) + 1}, {1, 2, false}) ==
      "pitchmat: launch: 1 rows of 4294967297 values are too many for one call; split the matrix");
  for (const Extent extent : {Extent{1, (1LL << 32) - 1},  // Its row's threads round up to 2^32.
                              Extent{1 << 30, 256},        // Too many blocks for a grid.
                              Extent{9, (1LL << 31) + 32}}) {  // A thread would find the wrong row.
    CHECK(outcome(extent, {1, 1, false}) != "nothing thrown");
  }
  CHECK(outcome({1 << 20, 1LL << 21}, {16, 4, false}) != "nothing thrown");
  CHECK(refusal([] { plan_without_packs({1, 4800000000}, {16, 2, false}); }) != "nothing thrown");
  CHECK(outcome({1 << 9, 1LL << 27}, {1, 1, false}) == "nothing thrown");
  CHECK(outcome({2147483647, 32}, {1, 1, false}) == "nothing thrown");
}

TEST_CASE("a remembered plan divides every row as a new one would", "[plan][batch]") {
  Trial random{{}, Lie::scattered, 1, Mode::plain, pm::Stream::default_stream()};
  constexpr TilePolicy policy{16, 2, false};
  PlanCache cache;
  Extent extent{3, 5000};
  Anchor anchor{4096, 16384, 3};
  for (int round = 0; round < 2000; ++round) {
    // At most one thing changes at a time.
    const int changed = random.below(5);
    extent.rows = changed == 0 ? 1 + random.below(3) : extent.rows;
    extent.length = changed == 1 ? 1 + random.below(5000) : extent.length;
    anchor.pitch = changed == 2 ? 16384 + random.below(3) : anchor.pitch;
    anchor.address += changed == 3 ? 1U << random.below(10) : 0;
    const bool shifted = random.below(4) == 0;
    const Plan& found = cache.get(extent, anchor, policy, shifted);
    const Plan made = make_plan(extent, anchor, policy, shifted);
    REQUIRE((found.shifted == made.shifted && found.begin(0) == made.begin(0) &&
             found.begin(1) == made.begin(1) && found.body.items == made.body.items &&
             found.edges.items == made.edges.items && found.edges.rows == made.edges.rows));
  }
}
