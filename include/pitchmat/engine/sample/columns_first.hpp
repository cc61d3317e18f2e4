#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/rounded.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/backend/word.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/engine/gather.hpp"
#include "pitchmat/engine/pack.hpp"
#include "pitchmat/engine/pack_access.hpp"
#include "pitchmat/engine/sample/axes.hpp"
#include "pitchmat/engine/sample/source_span.hpp"
#include "pitchmat/engine/sample/taps.hpp"
#include "pitchmat/engine/sample/tile_grid.hpp"
#include "pitchmat/engine/sample/tuning.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// An area or Lanczos resize, or a level of a pyramid, from a matrix to another of its type.
/// Threads first sum columns of the source, a pack wide, into shared memory. Each then takes one
/// element of a few rows of the result, and sums across. `Sum` is the working type, or
/// `std::uint16_t` for a pyramid of bytes, which are then summed two to a register.
template <class T, int C, class Axis, class Sum>
class ColumnsFirstTile {
  using Taps = decltype(std::declval<const Axis&>().taps(0));
  using Real = decltype(Taps::scale);
  static constexpr bool whole = std::is_integral_v<Sum>;
  static constexpr bool subnormal = std::is_same_v<T, std::uint8_t> && !whole;
  static constexpr int pack = sizeof(T) == 1 ? 16 : 32 / sizeof(Sum);
  /// The loads that a thread has in flight.
  static constexpr int group = Taps::fixed_count == 0 ? 4 : Taps::fixed_count;
  static constexpr int rows_at_once = 4;
  static constexpr int most_rows = 32;
  using Source = PackedSource<T, C, pack>;
  using Sums = Pack<Sum, pack>;

 public:
  using Direction = Axis;

  static constexpr int threads = 128;
  static constexpr int phases = whole ? 2 : 3;
  static constexpr int resident_blocks = tuning::resident_column_blocks;

  ColumnsFirstTile(const SourceRows& from, const ResultRows& to, const Axis& across,
                   const Axis& down, Factors factors, int multiprocessors)
      : source_(from), to_(to), across_(across), down_(down) {
    const double scale = 1 / factors.across;
    const int resident = multiprocessors * resident_blocks;
    constexpr int budget = (tuning::column_shared_bytes / resident_blocks) - table_bytes;
    // Blocks take long and are few, so a thin last wave costs as much as a full one. The shape is
    // the one with the least time for all the waves. Widths go down until four rows fit.
    double best = highest<double>;
    Size tile;
    for (int bits = tuning::widest_column_bits, fitting = 0; bits >= 0 && fitting < 2; --bits) {
      const int width = 1 << bits;
      const double pixels = (divide_up(width - 1, C) * scale) +
                            (Taps::fixed_count == 0 ? scale + 3 : Taps::fixed_count + 1);
      if (pixels * C * sizeof(Sum) > most_shared_bytes - 4096) {
        continue;
      }
      const int packs = Source::packs_for(static_cast<int>(pixels));
      const int most = least(budget / (packs * static_cast<int>(sizeof(Sums))), most_rows);
      const double across_all = divide_up(to.size.width * C, width) / static_cast<double>(resident);
      const auto consider = [&](int rows) {
        const int turns =
            divide_up(rows * packs, threads) + divide_up(rows * width, 2 * rows_at_once * threads);
        const double time = std::ceil(across_all * divide_up(to.size.height, rows)) *
                            (turns + tuning::column_block_overhead);
        if (time < best) {
          best = time;
          tile = {width, rows};
          packs_ = packs;
          width_bits_ = bits;
        }
      };
      for (int rows = rows_at_once; rows <= most; rows += rows_at_once) {
        consider(rows);
      }
      if (most < rows_at_once && (bits == 0 || scale > threads)) {
        consider(1);
      }
      fitting += most < rows_at_once ? 0 : 1;
    }
    if (packs_ != 0) {
      by_packs_ = SmallDivisor(packs_);
      grid_ = {to, to.size.width * C, sizeof(T), tile};
      const double rows_ahead = grid_.rows_per_wave(resident) / factors.down;
      ahead_ = factors.down < 1 && rows_ahead < from.size.height ? static_cast<int>(rows_ahead) : 0;
    }
  }

  [[nodiscard]] bool possible() const { return packs_ != 0 && grid_.possible(); }

  [[nodiscard]] std::uint32_t blocks() const { return grid_.blocks(); }

  [[nodiscard]] std::size_t shared_bytes() const {
    return table_bytes + (sizeof(Sums) * packs_ * grid_.tile().height);
  }

  struct Registers {
    Point corner;
    int thread;
    int rows;
    SourceSpan span;
  };

  PITCHMAT_HD void start(std::uint32_t block, std::uint32_t thread, Registers& own) const {
    own.corner = grid_.corner(block);
    own.thread = static_cast<int>(thread);
    own.rows = least(grid_.tile().height, to_.size.height - own.corner.y);
    if constexpr (whole) {
      own.span = span_of(own.corner);
    }
  }

  template <int>
  static PITCHMAT_HD bool needs(const Registers& /*own*/) {
    return true;
  }

  template <int Phase>
  PITCHMAT_HD void run(Registers& own, unsigned char* shared) const {
    auto* const table = reinterpret_cast<Table*>(shared);
    auto* const sums = reinterpret_cast<Sum*>(shared + table_bytes);
    if constexpr (Phase == phases - 1) {
      sum_across(own, table, sums);
    } else if constexpr (Phase == phases - 2) {
      if constexpr (!whole) {
        own.span = table->span;
      }
      const int top = row_taps(own, table, 0).first;
      const Taps last = row_taps(own, table, own.rows - 1);
      const int bottom = last.first + last.count();
      const bool inside = top >= 0 && bottom <= source_.rows().size.height;
      if (inside && !source_.shifted()) {
        sum_body<AccessMode::aligned, true>(own, table, sums);
      } else if (source_.shifted()) {
        sum_body<AccessMode::shifted, false>(own, table, sums);
      } else {
        sum_body<AccessMode::aligned, false>(own, table, sums);
      }
      sum_edges(own, table, sums);
      if (ahead_ != 0) {
        source_.template prefetch<threads>(own.span, top + ahead_, bottom - top, own.thread);
      }
    } else if (own.thread < own.rows) {
      table->rows[own.thread] = down_.taps(own.corner.y + own.thread);
    } else if (own.thread == threads - 1) {
      table->span = span_of(own.corner);
    }
  }

 private:
  /// What a block works out once, unless its weights are whole and so cost next to nothing.
  struct alignas(16) Table {
    SourceSpan span;
    Taps rows[most_rows];
  };

  static constexpr std::size_t table_bytes = whole ? 0 : sizeof(Table);

  [[nodiscard]] PITCHMAT_HD SourceSpan span_of(Point corner) const {
    const Taps last =
        across_.taps((least(corner.x + grid_.tile().width, to_.size.width * C) - 1) / C);
    return source_.span(across_.taps(greatest(corner.x, 0) / C).first,
                        last.first + last.count() - 1);
  }

  [[nodiscard]] PITCHMAT_HD Taps row_taps(const Registers& own, const Table* table, int row) const {
    if constexpr (whole) {
      return down_.taps(own.corner.y + row);
    } else {
      return table->rows[row];
    }
  }

  /// Calls `add(fetch(k), weight)` for each tap, with a group of fetches ahead of their additions.
  /// So that there is no branch, the last group is filled by repeating a tap with no weight.
  template <class Fetch, class Add>
  static PITCHMAT_HD void for_each_tap(const Taps& taps, const Fetch& fetch, const Add& add) {
    PITCHMAT_NO_UNROLL
    for (int left = taps.count(); left > 0; left -= group) {
      const int first = taps.count() - left;
      decltype(fetch(0)) fetched[group]{};
      PITCHMAT_UNROLL
      for (int k = 0; k < group; ++k) {
        fetched[k] = fetch(k == 0 ? first : least(first + k, taps.count() - 1));
      }
      PITCHMAT_UNROLL
      for (int k = 0; k < group; ++k) {
        add(fetched[k], k == 0 || k < left ? taps.weight(first + k) : 0);
      }
    }
  }

  /// The same for the loads of a column. Where taps vary in number, each register is loaded again
  /// as soon as it has been added, so a group is always in flight. A shifted load would be waited
  /// for inside its branch.
  template <AccessMode How, class Fetch, class Add>
  static PITCHMAT_HD void for_each_row(const Taps& taps, const Fetch& fetch, const Add& add) {
    if constexpr (Taps::fixed_count != 0 || How == AccessMode::shifted) {
      for_each_tap(taps, fetch, add);
    } else {
      const int count = taps.count();
      decltype(fetch(0)) fetched[group]{};
      PITCHMAT_UNROLL
      for (int k = 0; k < group; ++k) {
        if (k == 0 || k < count) {
          fetched[k] = fetch(k);
        }
      }
      PITCHMAT_NO_UNROLL
      for (int first = 0;; first += group) {
        PITCHMAT_UNROLL
        for (int k = 0; k < group; ++k) {
          add(fetched[k], taps.weight(first + k));
          if (first + k + 1 >= count) {
            return;
          }
          if (first + k + group < count) {
            fetched[k] = fetch(first + k + group);
          }
        }
      }
    }
  }

  template <int N>
  static PITCHMAT_HD void accumulate(Pack<Sum, N>& sums, const Pack<T, N>& values, Real weight) {
    if constexpr (whole) {
      PITCHMAT_UNROLL
      for (int i = 0; i < Pack<Sum, N>::registers; ++i) {
        sums.bits[i] += static_cast<std::uint32_t>(weight) *
                        backend::permute_bytes(values.bits[i / 2], 0, i % 2 == 0 ? 0x4140 : 0x4342);
      }
    } else {
      Pack<Sum, N> next{};
      PITCHMAT_UNROLL
      for (int i = 0; i < N; ++i) {
        Pixel<Real, 1> sum{sums.get(i)};
        if constexpr (subnormal) {
          sum[0] = backend::add_weighted_byte(sum[0],
                                              rounded::multiply(weight, backend::byte_weight_scale),
                                              values.bits[i / 4], i % 4);
        } else {
          add_tap<T>(sum, to_real<Real>(Pixel<T, 1>{values.get(i)}), weight);
        }
        next.set(i, sum[0]);
      }
      sums = next;
    }
  }

  /// If `Inside`, no tap lies above or below the image.
  template <int N, AccessMode How, bool Inside = false>
  [[nodiscard]] PITCHMAT_HD Pack<Sum, N> column_sums(const Taps& taps, int element) const {
    Pack<Sum, N> sums = pack_of<Sum, N, 1>({empty_sum<Pixel<Sum, N>>()});
    for_each_row<How>(
        taps,
        [&](int k) {
          return load_pack<Pack<T, N>, How>(
              Inside ? source_.address(taps.first, element) +
                           (std::uint64_t{static_cast<std::uint32_t>(k)} * source_.rows().pitch)
                     : source_.address(down_.source(taps.first + k), element));
        },
        [&](const Pack<T, N>& values, Real weight) { accumulate(sums, values, weight); });
    return sums;
  }

  template <AccessMode How, bool Inside>
  PITCHMAT_HD void sum_body(const Registers& own, const Table* table, Sum* sums) const {
    PITCHMAT_NO_UNROLL
    for (int i = own.thread; i < own.rows * packs_; i += threads) {
      const int row = by_packs_.divide(i);
      const int element = own.span.origin + ((i - (row * packs_)) * pack);
      if (element >= own.span.body_begin && element < own.span.body_end) {
        store_pack<AccessMode::aligned, AddressSpace::shared>(
            reinterpret_cast<unsigned char*>(sums + (i * pack)),
            column_sums<pack, How, Inside>(row_taps(own, table, row), element));
      }
    }
  }

  PITCHMAT_HD void sum_edges(const Registers& own, const Table* table, Sum* sums) const {
    const int edges = own.span.edges();
    // The last threads have the least of the body.
    PITCHMAT_NO_UNROLL
    for (int i = threads - 1 - own.thread; i < own.rows * edges; i += threads) {
      const int row = i / edges;
      const int element = own.span.edge(i - (row * edges));
      sums[(row * packs_ * pack) + element - own.span.origin] =
          column_sums<1, AccessMode::narrow>(row_taps(own, table, row),
                                             Source::inside_row(across_, element))
              .get(0);
    }
  }

  PITCHMAT_HD void sum_across(const Registers& own, const Table* table, const Sum* sums) const {
    const int width = grid_.tile().width;
    const int row_step = rows_at_once * greatest(threads >> width_bits_, 1);
    const int first_row = rows_at_once * (own.thread >> width_bits_);
    PITCHMAT_NO_UNROLL
    for (int column = own.thread & (width - 1); column < width; column += threads) {
      const int element = own.corner.x + column;
      if (element < 0 || element >= to_.size.width * C) {
        continue;
      }
      const Taps taps = across_.taps(element / C);
      const Sum* const first = sums + ((taps.first * C) + (element % C) - own.span.origin);
      PITCHMAT_NO_UNROLL
      for (int row = first_row; row < own.rows; row += row_step) {
        sum_rows(own, table, taps, first, row, element);
      }
    }
  }

  /// Stores one element of `rows_at_once` rows, less those beyond the result. A tile has a multiple
  /// of that many rows, or just one.
  PITCHMAT_HD void sum_rows(const Registers& own, const Table* table, const Taps& taps,
                            const Sum* first, int row, int element) const {
    using Total = std::conditional_t<whole, int, Real>;
    const int pitch = grid_.tile().height == 1 ? 0 : packs_ * pack;
    auto totals = empty_sum<Pixel<Total, rows_at_once>>();
    for_each_tap(
        taps,
        [&](int k) {
          Pixel<Total, rows_at_once> values;
          PITCHMAT_UNROLL
          for (int j = 0; j < rows_at_once; ++j) {
            values[j] = first[((row + j) * pitch) + (k * C)];
          }
          return values;
        },
        [&](const Pixel<Total, rows_at_once>& values, Real weight) {
          add_tap<T>(totals, values, static_cast<Total>(weight));
        });
    Pack<T, 1> values[rows_at_once]{};
    PITCHMAT_UNROLL
    for (int j = 0; j < rows_at_once; ++j) {
      const Real scale = rounded::multiply(
          subnormal ? rounded::multiply(taps.scale, Real{backend::byte_sum_scale}) : taps.scale,
          row_taps(own, table, row + j).scale);
      values[j].set(0, saturate_cast<T>(rounded::multiply(static_cast<Real>(totals[j]), scale)));
    }
    unsigned char* const to =
        to_.row(own.corner.y + row) + (static_cast<std::uint32_t>(element) * sizeof(T));
    const int count = own.rows - row;
    const auto store = [&](int most) {
      PITCHMAT_UNROLL
      for (int j = 0; j < rows_at_once; ++j) {
        if (j < most) {
          store_pack<AccessMode::narrow>(to + (std::size_t{to_.pitch} * j), values[j]);
        }
      }
    };
    if (count >= rows_at_once) {
      store(rows_at_once);
    } else {
      store(count);
    }
  }

  Source source_;
  ResultRows to_;
  Axis across_;
  Axis down_;
  int width_bits_ = 0;  ///< A tile is 2 to this power elements wide.
  int packs_ = 0;       ///< In a row of shared memory.
  SmallDivisor by_packs_;
  TileGrid grid_;
  int ahead_ = 0;  ///< How many of the source's rows further on a block prefetches, or 0.
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
