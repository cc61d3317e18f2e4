#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "pitchmat/analysis/canny_gradients.hpp"
#include "pitchmat/analysis/driver.hpp"
#include "pitchmat/analysis/tuning.hpp"
#include "pitchmat/backend/block.hpp"
#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/runtime/device.hpp"

// Canny's suppression of pixels that are not local maxima along their gradient.
//
// A thread walks down a strip 8 pixels wide. It makes every comparison that any direction would
// need, gathers each kind in a byte with a bit for each pixel, and then chooses among whole bytes.
// That takes fewer instructions than choosing each pixel's two neighbours, and only one row of
// magnitudes has to be kept.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Strips of one height, in row order.
struct Strips {
  std::uint32_t across;
  int rows;  ///< Even.
  std::uint32_t blocks;
};

template <class Gradients>
struct FindRidges {
  using Derivative = typename Gradients::Derivative;
  using Magnitude = typename Gradients::Magnitude;
  static constexpr int threads = 128;
  static constexpr int resident_blocks = 4;

  Gradients gradients;
  Size size;
  /// The first strip of a row and its last few, which load their pixels one at a time. They have
  /// the first blocks, and are shorter, so that the others do not wait for them.
  Strips outer;
  Strips inner;
  bool squares;
  Magnitude low;
  Magnitude high;
  std::uint8_t* weak;
  std::uint8_t* strong;

  PITCHMAT_DEVICE void operator()(const backend::ThreadBlock<threads>& block) const {
    const bool is_outer = block.index() < outer.blocks;
    const std::uint32_t across = is_outer ? outer.across : inner.across;
    const int rows = is_outer ? outer.rows : inner.rows;
    const std::uint32_t first = (block.index() - (is_outer ? 0 : outer.blocks)) * threads;
    block.finally([&](int thread) {
      const std::uint32_t place = (first + thread) % across;
      const std::uint32_t column = is_outer ? place + (place != 0 ? inner.across : 0) : place + 1;
      const auto top = static_cast<int>((first + thread) / across * rows);
      if (top < size.height) {
        walk_down(column, top, rows);
      }
    });
  }

 private:
  /// The pixels of a row that are above the lower threshold, by the direction of their gradient.
  /// Each has beaten its neighbours in its own row and the one above.
  struct Candidates {
    std::uint32_t horizontal;
    std::uint32_t vertical;
    std::uint32_t to_south_east;
    std::uint32_t to_south_west;
    std::uint32_t strong;  ///< Any pixel that is above the higher threshold.
  };

  struct Row {
    Magnitude magnitude[canny_strip];  ///< 0 outside the image.
    Candidates candidates;
  };

  PITCHMAT_HD void walk_down(std::uint32_t column, int top, int rows) const {
    const int x = static_cast<int>(8 * column) - 1;
    auto cursor = gradients.start(x, top - 1, rows + 2);
    const auto step = [&](int y, const Row& above, Row& row) {
      Derivative dx[canny_strip];
      Derivative dy[canny_strip];
      gradients.next(cursor, x, y, dx, dy);
      measure(dx, dy, x, y, row.magnitude);
      // Of two equal pixels in a row or a column, the first is the edge.
      const std::uint32_t beats_north = beats<0>(row, above);
      if (y > top && y <= size.height) {
        const Candidates& waiting = above.candidates;
        const std::uint32_t ridges = waiting.horizontal | (waiting.vertical & ~beats_north) |
                                     (waiting.to_south_east & beats<1>(above, row)) |
                                     (waiting.to_south_west & beats<-1>(above, row));
        const std::uint32_t at = ((y - 1) * (outer.across + inner.across)) + column;
        weak[at] = static_cast<std::uint8_t>(ridges & ~waiting.strong);
        strong[at] = static_cast<std::uint8_t>(ridges & waiting.strong);
      }
      if (y >= top && y < top + rows) {
        row.candidates = candidates(dx, dy, above, row, beats_north);
      }
    };
    // Two rows at a time, so that neither has to be moved.
    Row even{};
    Row odd{};
    PITCHMAT_NO_UNROLL
    for (int y = top - 1; y <= top + rows; y += 2) {
      step(y, even, odd);
      step(y + 1, odd, even);
    }
  }

  static PITCHMAT_HD Magnitude absolute(Derivative value) {
    if constexpr (std::is_floating_point_v<Derivative>) {
      return std::fabs(value);
    } else {
      const auto bits = static_cast<std::uint32_t>(value);
      return static_cast<Magnitude>(value < 0 ? 0 - bits : bits);
    }
  }

  PITCHMAT_HD void measure(const Derivative* dx, const Derivative* dy, int x, int y,
                           Magnitude* magnitude) const {
    if (squares) {
      PITCHMAT_UNROLL
      for (int i = 0; i < canny_strip; ++i) {
        const auto run = static_cast<Magnitude>(dx[i]);
        const auto rise = static_cast<Magnitude>(dy[i]);
        magnitude[i] = (run * run) + (rise * rise);
      }
    } else {
      PITCHMAT_UNROLL
      for (int i = 0; i < canny_strip; ++i) {
        magnitude[i] = absolute(dx[i]) + absolute(dy[i]);
      }
    }
    const int inside = y < 0 || y >= size.height ? 0 : size.width - x;
    if (x < 0 || inside < canny_strip) {
      PITCHMAT_UNROLL
      for (int i = 0; i < canny_strip; ++i) {
        magnitude[i] = (i > 0 || x >= 0) && i < inside ? magnitude[i] : 0;
      }
    }
  }

  /// A word whose highest bit says whether `a` is greater than `b`. A float's product with a
  /// tangent may be rounded, since none is within 2^-22 of its size from a whole number.
  static PITCHMAT_HD std::uint32_t exceeds(Magnitude a, Magnitude b) {
    if constexpr (std::is_signed_v<Magnitude>) {
      return bit_cast<std::uint32_t>(b - a);
    } else {
      return a > b ? ~0U : 0;
    }
  }

  /// The highest bits of `test(i)` for the strip's columns from 1 to `Last`, from bit 0 up.
  template <int Last = canny_strip - 2, class Test>
  static PITCHMAT_HD std::uint32_t where(const Test& test) {
    std::uint32_t bits = 0;
    PITCHMAT_UNROLL
    for (int i = Last; i > 0; --i) {
      bits = backend::funnel_shift(test(i), bits, 31);
    }
    return bits;
  }

  /// The pixels of a row that are greater than those `Step` to their right in another.
  template <int Step, int Last = canny_strip - 2>
  static PITCHMAT_HD std::uint32_t beats(const Row& row, const Row& other) {
    return where<Last>([&](int i) { return exceeds(row.magnitude[i], other.magnitude[i + Step]); });
  }

  [[nodiscard]] PITCHMAT_HD Candidates candidates(const Derivative* dx, const Derivative* dy,
                                                  const Row& above, const Row& row,
                                                  std::uint32_t beats_north) const {
    // The tangents of 22.5 and 67.5 degrees, in OpenCV's 15 bits.
    constexpr Magnitude unit = std::is_floating_point_v<Magnitude> ? 1 : 1 << 15;
    constexpr Magnitude shallow = 13573 / ((1 << 15) / unit);
    constexpr Magnitude steep = shallow + (2 * unit);
    const std::uint32_t horizontal =
        where([&](int i) { return exceeds(absolute(dx[i]) * shallow, absolute(dy[i]) * unit); });
    const std::uint32_t vertical =
        where([&](int i) { return exceeds(absolute(dy[i]) * unit, absolute(dx[i]) * steep); });
    const std::uint32_t signs_differ = where([&](int i) {
      if constexpr (std::is_floating_point_v<Derivative>) {
        return bit_cast<std::uint32_t>(dx[i] * dy[i]);
      } else {
        return static_cast<std::uint32_t>(dx[i] ^ dy[i]);
      }
    });
    const std::uint32_t enough = where([&](int i) { return exceeds(row.magnitude[i], low); });
    const std::uint32_t diagonal = enough & ~(horizontal | vertical);
    const std::uint32_t beats_west = beats<-1, canny_strip - 1>(row, row);
    return {enough & horizontal & beats_west & ~(beats_west >> 1), enough & vertical & beats_north,
            diagonal & ~signs_differ & beats<-1>(row, above),
            diagonal & signs_differ & beats<1>(row, above),
            where([&](int i) { return exceeds(row.magnitude[i], high); })};
  }
};

/// A threshold as it is compared with magnitudes, which are whole numbers, and may be left squared.
/// A local maximum is never 0, so a negative threshold means the same as 0.
template <class Magnitude>
Magnitude magnitude_threshold(double threshold, bool squares) {
  const double level = greatest(threshold, 0.0);
  const double compared = std::floor(squares ? level * level : level);
  return compared < static_cast<double>(highest<Magnitude>) ? static_cast<Magnitude>(compared)
                                                            : highest<Magnitude>;
}

/// Stores bitmaps of the local maxima between the thresholds, and of those above both, in rows of
/// whole words. With `squares` a gradient's length is Euclidean. The image is not empty.
template <class Gradients>
void queue_ridges(const Gradients& gradients, Size size, double low, double high, bool squares,
                  std::uint32_t* weak, std::uint32_t* strong, const Call& call) {
  using Kernel = FindRidges<Gradients>;
  using Magnitude = typename Gradients::Magnitude;
  const auto strips = [&](int across, int rows) {
    const auto count = static_cast<std::uint32_t>(across * divide_up(size.height, rows));
    return Strips{static_cast<std::uint32_t>(across), rows, divide_up(count, Kernel::threads)};
  };
  const int inner_across = greatest(size.width - 14, 0) / 8;
  const int resident = cached_properties(call.device()).multiprocessors * Kernel::resident_blocks;
  const Strips inner =
      strips(inner_across, tuning::canny_strip_rows(std::int64_t{inner_across} * size.height,
                                                    resident * Kernel::threads));
  const Strips outer =
      strips((4 * divide_up(size.width, 32)) - inner_across, tuning::canny_outer_strip_rows);
  queue_blocks(
      Kernel{gradients, size, outer, inner, squares, magnitude_threshold<Magnitude>(low, squares),
             magnitude_threshold<Magnitude>(high, squares), reinterpret_cast<std::uint8_t*>(weak),
             reinterpret_cast<std::uint8_t*>(strong)},
      outer.blocks + inner.blocks, 0, call);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
