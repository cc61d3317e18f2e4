#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "pitchmat/analysis/driver.hpp"
#include "pitchmat/analysis/edge_bits.hpp"
#include "pitchmat/analysis/hough_lines.hpp"
#include "pitchmat/analysis/ranking.hpp"
#include "pitchmat/backend/atomics.hpp"
#include "pitchmat/backend/backend.hpp"
#include "pitchmat/backend/bits.hpp"
#include "pitchmat/backend/launch.hpp"
#include "pitchmat/backend/rounded.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/memory/list.hpp"

// Line segments. On the CPU, OpenCV takes edge pixels in a random order and removes each segment
// that it finds, which is serial. Here a thread walks along each line that has enough votes, twice:
//   ClaimSegmentPixels   each stretch that is long enough bids for its pixels with its number of
//   them ListSegments         each stretch of the pixels that a line has won is a segment
// So, as on the CPU, no pixel is part of two segments, and nearly parallel lines do not repeat one.

PITCHMAT_BEGIN_NAMESPACE

/// A piece of a line. Both ends are edge pixels.
struct LineSegment {
  Point from;
  Point to;
};

/// Which segments `hough_segments` lists. Lengths are counted along the nearer axis, as in OpenCV.
struct HoughSegmentOptions {
  int threshold;    ///< A segment's whole line has more votes than this.
  int min_length;   ///< From one end to the other.
  int max_gap = 0;  ///< The most pixels in a row that may be missing.
  HoughResolution resolution{};
};

namespace detail {

/// A corridor that is wider would not fit a word.
inline constexpr int coarsest_segment_rho = 20;

PITCHMAT_NOINLINE inline void check_hough_segments(const char* operation,
                                                   const HoughSegmentOptions& options) {
  check_not_negative(operation, "the threshold", options.threshold);
  check_not_negative(operation, "the minimum length", options.min_length);
  check_not_negative(operation, "the largest gap", options.max_gap);
  if (options.resolution.rho > coarsest_segment_rho) {
    throw_invalid_argument(operation, "rho is ", options.resolution.rho, ", but the limit is ",
                           coarsest_segment_rho);
  }
}

/// The pixels along one cell's line, as a few for each row if it is steep, and else for each
/// column. It has a pixel more than the cell on each side, since a drawn line strays by half a
/// pixel, and its angle lies between those of two cells.
class Corridor {
 public:
  PITCHMAT_HD Corridor(const EdgeBits& bits, LineNormal normal, int distance)
      : steep_(std::fabs(normal.x) >= std::fabs(normal.y)),
        bits_(steep_ ? bits.rows : bits.columns) {
    const float across = steep_ ? normal.x : normal.y;
    const int width = saturate_cast<int>(rounded::divide(1.0F, std::fabs(across))) + 2;
    mask_ = (1U << width) - 1;
    slope_ = rounded::divide(steep_ ? -normal.y : -normal.x, across);
    offset_ = rounded::subtract(rounded::divide(static_cast<float>(distance), across),
                                0.5F * static_cast<float>(width - 1));
  }

  [[nodiscard]] PITCHMAT_HD bool steep() const { return steep_; }

  /// Calls `visit(step)` for each step that has an edge pixel, in order.
  template <class Visit>
  PITCHMAT_HD void for_each_step(const Visit& visit) const {
    constexpr int together = 8;
    for (int first = 0; first < bits_.lines; first += together) {
      std::uint32_t hits = 0;
      PITCHMAT_UNROLL
      for (int i = 0; i < together; ++i) {
        hits |= edges_at(first + i) != 0 ? 1U << i : 0;
      }
      for (; hits != 0; hits &= hits - 1) {
        visit(first + backend::lowest_bit(hits));
      }
    }
  }

  /// Calls `visit(pixel)` for each edge pixel of a step.
  template <class Visit>
  PITCHMAT_HD void for_each_pixel(int step, const Visit& visit) const {
    for (std::uint32_t edges = edges_at(step); edges != 0; edges &= edges - 1) {
      const int other = start_of(step) + backend::lowest_bit(edges);
      visit(steep_ ? Point{other, step} : Point{step, other});
    }
  }

 private:
  [[nodiscard]] PITCHMAT_HD int start_of(int step) const {
    return saturate_cast<int>(rounded::fma(static_cast<float>(step), slope_, offset_));
  }

  [[nodiscard]] PITCHMAT_HD std::uint32_t edges_at(int step) const {
    return bits_.from(step, start_of(step)) & mask_;
  }

  bool steep_;
  BitLines bits_;
  std::uint32_t mask_;
  float slope_;
  float offset_;
};

/// What both walks need. They have a thread for each cell.
struct SegmentSearch {
  static constexpr int threads = 64;

  EdgeBits bits;
  LineCells cells;
  const LineNormal* normals;
  std::int32_t* votes;  ///< The first walk leaves whether each cell made a bid.
  std::uint64_t* bids;  ///< The highest for each pixel: a number of steps, and then a cell.
  int width;
  int threshold;
  int min_length;
  int max_gap;

  [[nodiscard]] PITCHMAT_HD Corridor corridor(int cell) const {
    return {bits, normals[cell / cells.size.width], (cell % cells.size.width) - cells.origin()};
  }

  [[nodiscard]] PITCHMAT_HD std::uint64_t* bid_for(Point pixel) const {
    return bids + ((pixel.y * width) + pixel.x);
  }
};

struct ClaimSegmentPixels : SegmentSearch {
  PITCHMAT_HD void operator()(std::uint32_t block, std::uint32_t thread) const {
    const auto cell = static_cast<int>((block * threads) + thread);
    if (cell >= cells.size.area()) {
      return;
    }
    const bool enough_votes = votes[cell] > threshold;
    votes[cell] = 0;
    if (!enough_votes) {
      return;
    }
    const Corridor line = corridor(cell);
    // A zero here would be cleared with the walk's count, which scripts/check_sass.py reports.
    int first = -1;
    int last = -1;
    std::uint32_t steps = 1;
    const auto end_stretch = [&] {
      if (last - first < min_length) {
        return;
      }
      votes[cell] = 1;
      const std::uint64_t bid = (std::uint64_t{steps} << 32) | static_cast<std::uint32_t>(cell);
      for (int step = first; step <= last; ++step) {
        line.for_each_pixel(step, [&](Point pixel) { backend::atomic_max(bid_for(pixel), bid); });
      }
    };
    line.for_each_step([&](int step) {
      if (first < 0 || step - last - 1 > max_gap) {
        end_stretch();
        first = step;
        steps = 0;
      }
      last = step;
      ++steps;
    });
    end_stretch();
  }
};

/// A segment's key is its length, whether it is steep, how far it moves sideways, and its start.
struct SegmentKey {
  static PITCHMAT_HD RankKey of(const LineSegment& segment, bool steep) {
    const Point move{segment.to.x - segment.from.x, segment.to.y - segment.from.y};
    return (static_cast<RankKey>(steep ? move.y : move.x) << 49) |
           (static_cast<RankKey>(steep) << 48) |
           (RankKey{static_cast<std::uint16_t>(steep ? move.x : move.y)} << 32) |
           ~pack_position(segment.from.y, segment.from.x);
  }

  PITCHMAT_HD LineSegment operator()(RankKey key) const {
    const Point from = unpack_position(~static_cast<std::uint32_t>(key));
    const auto length = static_cast<int>(key >> 49);
    const int sideways = static_cast<std::int16_t>(key >> 32);
    const bool steep = ((key >> 48) & 1) != 0;
    return {from, {from.x + (steep ? sideways : length), from.y + (steep ? length : sideways)}};
  }
};

struct ListSegments : SegmentSearch {
  /// Up to this many steps that another line has won are a crossing, and no gap.
  static constexpr int longest_crossing = 32;

  Ranking ranking;

  PITCHMAT_HD void operator()(std::uint32_t block, std::uint32_t thread) const {
    const auto cell = static_cast<int>((block * threads) + thread);
    if (cell >= cells.size.area() || votes[cell] == 0) {
      return;
    }
    const Corridor line = corridor(cell);
    LineSegment segment{{-1, -1}, {-1, -1}};
    int first = -1;
    int last = -1;
    int lost = 0;    // Since the last step that it won.
    int margin = 0;  // The steps that the stretch has won, less those that it has lost.
    const auto end_stretch = [&] {
      if (last - first >= min_length && margin > 0) {
        ranking.keys[backend::atomic_add(ranking.count, 1)] = SegmentKey::of(segment, line.steep());
      }
    };
    line.for_each_step([&](int step) {
      Point won{-1, -1};
      line.for_each_pixel(step, [&](Point pixel) {
        const std::uint64_t bid = *bid_for(pixel);
        if (bid != 0 && static_cast<std::int32_t>(bid) == cell) {
          won = pixel;
        }
      });
      if (won.x < 0) {
        ++lost;
        return;
      }
      if (first < 0 || step - last - 1 - least(lost, +longest_crossing) > max_gap) {
        end_stretch();
        first = step;
        segment.from = won;
        lost = margin = 0;
      }
      margin += 1 - lost;
      last = step;
      segment.to = won;
      lost = 0;
    });
    end_stretch();
  }
};

template <class Claim = ClaimSegmentPixels, class List = ListSegments>
void queue_hough_segments(const View<const std::uint8_t>& edges, const LineCells& cells,
                          const HoughSegmentOptions& options, const ListView<LineSegment>& to,
                          Binding& binding) {
  const Call& call = binding.call();
  const auto pixels = static_cast<std::size_t>(edges.size().area());
  // Each segment has at least two pixels to itself.
  const auto capacity = static_cast<int>(divide_up(pixels, 2));
  ScratchLayout layout;
  const auto counters = layout.add<std::int32_t>(2);
  const auto bids = layout.add<std::uint64_t>(pixels);
  const auto keys = layout.add<RankKey>(capacity);
  const auto votes = layout.add<std::int32_t>(static_cast<std::size_t>(cells.size.area()));
  void* const memory = binding.temporary(layout.bytes());
  const Ranking ranking{keys.in(memory), bids.in(memory), counters.in(memory), capacity};

  // This clears the counters and the bids. The edge pixels are listed where the keys will be.
  backend::zero(memory, keys.offset, call.stream());
  const LineNormal* const normals =
      queue_line_votes(edges, cells, reinterpret_cast<std::uint32_t*>(ranking.keys),
                       counters.in(memory) + 1, votes.in(memory), binding);
  const SegmentSearch search{queue_edge_bits(edges, binding),
                             cells,
                             normals,
                             votes.in(memory),
                             bids.in(memory),
                             edges.cols(),
                             options.threshold,
                             greatest(options.min_length, 1),
                             options.max_gap};
  constexpr int threads = SegmentSearch::threads;
  const auto blocks = static_cast<std::uint32_t>(divide_up(cells.size.area(), threads));
  backend::launch<threads>(Claim{search}, blocks, call.device(), call.stream());
  backend::launch<threads>(List{search, ranking}, blocks, call.device(), call.stream());
  queue_sort(ranking, call);
  queue_ranked_list(ranking, SegmentKey{}, highest<int>, to, call);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
