#pragma once

#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"

// The analyses' tuning values. Times are for whole calls on an H100. No value here changes a
// result.

PITCHMAT_BEGIN_NAMESPACE
namespace detail::tuning {

/// The rows that a thread of `FindRidges` takes: an even number that gives each resident thread one
/// strip, if it can. A strip also measures the two rows beside it. At 3840x2160, 16 rows were 1.5
/// us ahead of 8 and 4.9 ahead of 32; at 1920x1080, 8 were 0.8 ahead of 6 and 1.8 ahead of 16.
constexpr int canny_strip_rows(std::int64_t rows_of_all_strips, int resident_threads) {
  const std::int64_t pairs = divide_up(rows_of_all_strips, std::int64_t{2} * resident_threads);
  return 2 * static_cast<int>(least(greatest(pairs, std::int64_t{4}), std::int64_t{8}));
}

/// The same for the strips at a row's ends. From 2 to 8 the time was the same.
inline constexpr int canny_outer_strip_rows = 4;

}  // namespace detail::tuning
PITCHMAT_END_NAMESPACE
