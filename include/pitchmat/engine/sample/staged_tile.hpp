#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/sample/byte_tiles.hpp"
#include "pitchmat/engine/sample/source_span.hpp"
#include "pitchmat/engine/sample/tile_grid.hpp"
#include "pitchmat/engine/sample/tuning.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/expr/sampling.hpp"

// The kernel for resamplings of 8-bit pixels that use all of their source. A block copies its part
// of the source to shared memory as it is, a method computes a tile of the result there, and the
// block stores that. A method has
//   across, down           its axes, for their borders
//   columns, rows          the `TapBounds` of those
//   preferred_rows         of a tile, which has a multiple of `row_step`, and at most `most_rows`
//   prefetches             whether blocks should ask the cache for later ones' source
//   resident_blocks        as for `launch_in_phases`
//   Tables, Registers      what `prepare` leaves for `compute` in shared memory, and in each thread
//   prepare(block, own, tables)                  runs while the source is on its way
//   compute(block, own, tables, source, result)  fills rows of `staged_width` pixels

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// A block has a thread for each column of its tile.
inline constexpr int staged_width = 128;

/// What a thread knows of its block's tile.
struct StagedBlock {
  Point corner;  ///< In the result. It may lie left of the image.
  int thread;
  int column;  ///< The thread's column of the result, or the nearest one inside the image.
  int rows;    ///< Of the result.
  int height;  ///< The same for a tile that the image's end does not cut short.
  int top;     ///< The source's row that comes first in shared memory.
  int origin;  ///< The element at which the source's rows start there.
  int pitch;   ///< Of those rows.
};

/// The rows, perhaps 0, that give a tile's source the bytes of `tuning::staged_source_bytes`.
template <int C>
int rows_for_source(const SourceRows& from, Factors factors, bool costly_taps = false) {
  const int bytes = tuning::staged_source_bytes(costly_taps || !from.rows_agree(16));
  return static_cast<int>(
      std::round(least(bytes * factors.across * factors.down / (staged_width * C), 1024.0)));
}

template <int C, class Method>
class StagedTile {
 public:
  static constexpr int threads = staged_width;
  static constexpr int phases = 3;
  static constexpr int resident_blocks = Method::resident_blocks;

  StagedTile(const SourceRows& from, const ResultRows& to, const Method& method,
             int multiprocessors)
      : source_(from),
        to_(to),
        method_(method),
        inner_height_(source_.shifted() ? 0 : from.size.height),
        inner_end_(source_.word_start(from.size.width * C)) {
    const int words = ByteSource<C>::packs_for(method.columns.most(staged_width));
    int rows =
        least(method.preferred_rows / Method::row_step * Method::row_step, Method::most_rows);
    for (;; rows -= Method::row_step) {
      tile_ = {words, 16 * words, method.rows.most(rows), threads};
      grid_ = {to, to.size.width, C, {staged_width, rows}};
      if (rows == Method::row_step || shared_bytes() <= tuning::staged_shared_bytes) {
        break;
      }
    }
    if (to.rows_agree(16) && (to.misalignment(16) + (grid_.corner(0).x * C)) % 16 == 0) {
      aligned_end_ = static_cast<std::uint32_t>(greatest(to.size.width - staged_width + 1, 0));
    }
    advance_ = method.rows.advance(rows);
    const int ahead = multiprocessors * tuning::staged_prefetch_bytes / (from.size.width * C);
    if (method.prefetches && ahead >= advance_ && ahead < from.size.height) {
      ahead_ = ahead + advance_;
    }
  }

  [[nodiscard]] bool possible() const {
    return grid_.possible() && shared_bytes() <= most_shared_bytes;
  }

  [[nodiscard]] std::uint32_t blocks() const { return grid_.blocks(); }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(Tables) +
           static_cast<std::size_t>(tile_.bytes() + Result::bytes(grid_.tile().height));
  }

  struct Registers : StagedBlock {
    int strip;  ///< How many tiles lie to the left.
    int count;  ///< Of the source's rows.
    int first;  ///< The first of the source's columns.
    int last;   ///< The last of those.
    typename Method::Registers method;
  };

  PITCHMAT_HD void start(std::uint32_t block, std::uint32_t thread, Registers& own) const {
    backend::assume(thread < threads);
    own.corner = grid_.corner(block);
    own.strip = grid_.position(block).x;
    own.thread = static_cast<int>(thread);
    own.column = least(greatest(own.corner.x + own.thread, 0), to_.size.width - 1);
    own.height = grid_.tile().height;
    backend::assume(own.height > 0);
    own.rows = least(own.height, to_.size.height - own.corner.y);
    own.top = method_.rows.first(own.corner.y);
    own.count = method_.rows.last(own.corner.y + own.rows - 1) + 1 - own.top;
    own.first = method_.columns.first(greatest(own.corner.x, 0));
    own.last = method_.columns.last(least(own.corner.x + staged_width, to_.size.width) - 1);
    own.origin = source_.word_start(own.first * C);
    own.pitch = tile_.pitch;
  }

  template <int>
  static PITCHMAT_HD bool needs(const Registers& /*own*/) {
    return true;
  }

  template <int Phase>
  PITCHMAT_HD void run(Registers& own, unsigned char* shared) const {
    auto& tables = *reinterpret_cast<Tables*>(shared);
    unsigned char* const source = shared + sizeof(Tables);
    unsigned char* const result = source + tile_.bytes();
    if constexpr (Phase == 0) {
      start_copy(own, source);
      method_.prepare(own, own.method, tables);
      backend::finish_copies_to_shared();
      // The last warp does this, since the first has the rows' taps to find.
      if (own.thread >= threads - 32 && ahead_ != 0) {
        prefetch(own);
      }
    } else if constexpr (Phase == 1) {
      method_.compute(own, own.method, tables, source, result);
    } else if (const auto x = static_cast<std::uint32_t>(own.corner.x); x < aligned_end_) {
      Result::store_words(result, to_.row(own.corner.y) + (std::size_t{x} * C), 0, to_.pitch,
                          own.rows, own.thread);
    } else {
      Result::store(result, to_, own.corner, own.height, own.thread);
    }
  }

 private:
  using Result = ResultTile<C, staged_width, threads>;
  using Tables = typename Method::Tables;

  /// Most tiles lie well inside the source, and need neither a span nor a border.
  PITCHMAT_HD void start_copy(const Registers& own, unsigned char* tile) const {
    const auto copy_words = [&](int begin, int end) {
      tile_.template copy_words<threads>(source_.address(own.top, begin), source_.rows().pitch,
                                         end - begin, own.count, own.thread,
                                         tile + (begin - own.origin));
    };
    const int end = (own.last + 1) * C;
    const bool inner_rows = own.top >= 0 && own.top + own.count <= inner_height_;
    if (inner_rows && own.origin >= 0 && end <= inner_end_) {
      copy_words(own.origin, end);
      return;
    }
    const SourceSpan span = source_.span(own.first, own.last);
    const auto source_element = [&](int element) {
      return source_.inside_row(method_.across, element);
    };
    if (inner_rows) {
      copy_words(span.body_begin, span.body_end);
      tile_.template copy_edges<threads>(
          source_, span, own.count, [&](int row) { return own.top + row; }, source_element,
          own.thread, tile);
    } else {
      tile_.template copy<threads>(
          source_, span, own.count, [&](int row) { return method_.down.source(own.top + row); },
          source_element, own.thread, tile);
    }
  }

  /// Has one warp ask the cache for the source of a later row of tiles. The blocks of this row of
  /// tiles take whole rows of it in turn, which needs few instructions.
  PITCHMAT_HD void prefetch(const Registers& own) const {
    const Size size = source_.rows().size;
    const int top = greatest(own.top, 0) + ahead_;
    PITCHMAT_NO_UNROLL
    for (int y = top + own.strip; y < least(top + advance_, size.height); y += grid_.across()) {
      PITCHMAT_NO_UNROLL
      for (int at = own.thread % 32 * tuning::line_bytes; at < size.width * C;
           at += 32 * tuning::line_bytes) {
        backend::prefetch(reinterpret_cast<std::uintptr_t>(source_.address(y, at)));
      }
    }
  }

  ByteSource<C> source_;
  ResultRows to_;
  Method method_;
  SourceTile tile_;
  TileGrid grid_;
  int inner_height_;  ///< The rows that `copy_words` may read: all, or none of a shifted source.
  int inner_end_;     ///< Where the last whole word of a row ends.
  /// Tiles that start from column 0 to just before this one are stored as whole words.
  std::uint32_t aligned_end_ = 0;
  int advance_ = 0;  ///< The source's rows from one tile to the one below it.
  int ahead_ = 0;    ///< How many of the source's rows further on a block prefetches, or 0.
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
