#include "pitchmat/core/footprint.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/support.hpp"

using pm::detail::Footprint;

namespace {

constexpr std::uintptr_t base = 4096;

std::uint64_t bytes_of(const Footprint& footprint) {
  std::uint64_t bytes = 0;
  for (std::size_t row = 0; row < footprint.rows; ++row) {
    for (std::size_t x = 0; x < footprint.row_bytes; ++x) {
      bytes |= std::uint64_t{1} << (footprint.address - base + (row * footprint.pitch) + x);
    }
  }
  return bytes;
}

}  // namespace

TEST_CASE("two footprints overlap exactly when they share a byte", "[footprint]") {
  std::vector<Footprint> all;
  for (std::uintptr_t offset = 0; offset < 9; ++offset) {
    for (std::size_t pitch = 0; pitch <= 6; ++pitch) {
      for (std::size_t row_bytes = 0; row_bytes <= pitch; ++row_bytes) {
        for (std::size_t rows = 0; rows <= 3; ++rows) {
          all.push_back({base + offset, pitch, row_bytes, rows});
        }
      }
    }
  }
  int wrong = 0;
  for (const Footprint& a : all) {
    const std::uint64_t bytes = bytes_of(a);
    for (const Footprint& b : all) {
      wrong += pm::detail::overlap(a, b) != ((bytes & bytes_of(b)) != 0);
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a footprint spans from a view's first byte to its last", "[footprint]") {
  s16 data[30]{};
  const pm::View<s16, 2> view(data, {3, 3}, 20);
  CHECK(pm::detail::footprint_of(view).span() == 52);
  CHECK(pm::detail::footprint_of(view.col_range(1, 1)).span() == 0);
}

TEST_CASE("the pitch of a single row does not make footprints differ", "[footprint]") {
  CHECK(Footprint{base, 8, 4, 1} == Footprint{base, 16, 4, 1});
  CHECK_FALSE(Footprint{base, 8, 4, 2} == Footprint{base, 16, 4, 2});
}
