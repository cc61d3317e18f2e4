#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "pitchmat/backend/intrinsics.hpp"
#include "pitchmat/backend/rounded.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/engine/stencil/line.hpp"
#include "pitchmat/engine/stencil/long_window.hpp"
#include "pitchmat/engine/stencil/neighborhood.hpp"
#include "pitchmat/engine/stencil/pass.hpp"
#include "pitchmat/expr/typing.hpp"
#include "pitchmat/filter/parameters.hpp"

// Weighted sums in floating point. Every kernel adds its taps with FMAs in the same order, columns
// before rows, top to bottom and left to right, so the bits do not depend on which one runs.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The float type that a filter works in on elements of `T`.
template <class T>
using WorkFor = std::conditional_t<needs_double<T>, double, float>;

/// An element in its filter's float type. Small integers go through `int`, because the card
/// converts from that four times as fast.
template <class Work, class T>
PITCHMAT_HD Work to_work(T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) < 4) {
    return backend::int_to_float(value);
  } else {
    return saturate_cast<Work>(value);
  }
}

/// Starts sums whose terms are added under a predicate. The zero comes with the launch: for a
/// literal one, ptxas 13.0 may let a sum be read before it is cleared (see scripts/check_sass.py).
template <class Work>
struct SumStart {
  Work zero = 0;

  template <int Count>
  PITCHMAT_HD void clear(Work (&sums)[Count]) const {
    PITCHMAT_UNROLL
    for (int i = 0; i < Count; ++i) {
      sums[i] = zero;
    }
  }

  template <int Rows, int Count>
  PITCHMAT_HD void clear(Work (&sums)[Rows][Count]) const {
    PITCHMAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      clear(sums[r]);
    }
  }
};

/// Weights in one direction, centred in room for a reach of `Reach`.
template <class Work, int Reach>
struct Taps {
  static constexpr int count = (2 * Reach) + 1;

  Work weights[count];
  int first;  ///< The taps outside `first` to `last` are skipped, so they spread no NaN.
  int last;
  SumStart<Work> start{};

  static Taps of(const std::vector<double>& given, int anchor) {
    Taps taps{{}, Reach - anchor, Reach - anchor + static_cast<int>(given.size()) - 1};
    for (int k = taps.first; k <= taps.last; ++k) {
      taps.weights[k] = saturate_cast<Work>(given[k - taps.first]);
    }
    return taps;
  }

  [[nodiscard]] PITCHMAT_HD bool has(int k) const {
    return k == Reach || (k >= first && k <= last);
  }
};

/// What is done to a finished sum.
template <class Work, class Result>
struct ScaleAndOffset {
  Work scale;
  Work offset;

  PITCHMAT_HD Result operator()(Work sum) const {
    return saturate_cast<Result>(rounded::fma(sum, scale, offset));
  }
};

template <class T, int Reach>
struct WeightedColumn : WindowDefaults<T, WorkFor<T>, 0, Reach> {
  using Work = WorkFor<T>;
  static constexpr int longest_pack = sizeof(T) == 1 ? 8 : 4;

  Taps<Work, Reach> taps;

  template <class Tile, int Begin, int End, int Rows>
  PITCHMAT_HD void apply(const Tile& tile, Line<Work, Begin, End> (&results)[Rows]) const {
    Work values[Rows + (2 * Reach)][End - Begin];
    Work sums[Rows][End - Begin];
    taps.start.clear(sums);
    PITCHMAT_UNROLL
    for (int row = 0; row < Rows + (2 * Reach); ++row) {
      const auto line = tile.template load<Begin, End>(row - Reach);
      PITCHMAT_UNROLL
      for (int i = Begin; i < End; ++i) {
        values[row][i - Begin] = to_work<Work>(line.get(i));
      }
      // This row completes what tap `k` needs.
      if (const int k = row - (Rows - 1); k >= 0 && taps.has(k)) {
        PITCHMAT_UNROLL
        for (int r = 0; r < Rows; ++r) {
          PITCHMAT_UNROLL
          for (int i = 0; i < End - Begin; ++i) {
            sums[r][i] = rounded::fma(taps.weights[k], values[k + r][i], sums[r][i]);
          }
        }
      }
    }
    PITCHMAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      PITCHMAT_UNROLL
      for (int i = Begin; i < End; ++i) {
        results[r].set(i, sums[r][i - Begin]);
      }
    }
  }
};

template <class Work, class Result, int Reach>
struct WeightedRow : WindowDefaults<Work, Result, Reach, 0> {
  Taps<Work, Reach> taps;
  ScaleAndOffset<Work, Result> finish;

  template <class Tile, int Begin, int End, int Rows>
  PITCHMAT_HD void apply(const Tile& tile, Line<Result, Begin, End> (&results)[Rows]) const {
    constexpr int halo = halo_of<Tile>(Reach);
    PITCHMAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto line = tile.template load<Begin - halo, End + halo>(r);
      Work sums[End - Begin];
      taps.start.clear(sums);
      PITCHMAT_UNROLL
      for (int k = 0; k <= 2 * Reach; ++k) {
        if (taps.has(k)) {
          PITCHMAT_UNROLL
          for (int i = Begin; i < End; ++i) {
            sums[i - Begin] = rounded::fma(
                taps.weights[k], line.get(i + ((k - Reach) * Tile::stride)), sums[i - Begin]);
          }
        }
      }
      PITCHMAT_UNROLL
      for (int i = Begin; i < End; ++i) {
        results[r].set(i, finish(sums[i - Begin]));
      }
    }
  }
};

/// The weights of a long window in both directions. Usual lengths go with the launch.
template <class Work>
struct LongWeights {
  static constexpr int room = 1024 / sizeof(Work);

  Work few[room];
  const Work* many;  ///< Null if `few` has them.
  int width;         ///< Those along a row come first.
  bool all_ones;

  PITCHMAT_NOINLINE LongWeights(const std::vector<double>& horizontal,
                                const std::vector<double>& vertical, Binding& binding)
      : few{}, many(nullptr), width(static_cast<int>(horizontal.size())), all_ones(true) {
    const std::size_t count = horizontal.size() + vertical.size();
    std::vector<Work> table(count <= room ? 0 : count);
    Work* next = table.empty() ? few : table.data();
    for (const auto* direction : {&horizontal, &vertical}) {
      for (const double weight : *direction) {
        *next++ = saturate_cast<Work>(weight);
        all_ones = all_ones && weight == 1;
      }
    }
    if (all_ones) {
      // Only short windows read them.
      width = 0;
      std::fill(few, few + max_fused_filter_size, Work{1});
    } else if (!table.empty()) {
      many = device_table(table, binding);
    }
  }

  template <FoldAxis Axis>
  [[nodiscard]] PITCHMAT_HD const Work* along() const {
    return (many != nullptr ? many : backend::generic_address(few)) +
           (Axis == FoldAxis::rows ? 0 : width);
  }
};

/// A weighted sum for the kernel of long windows. `Finish` makes a result of it.
template <class T, class WorkType, class Finish>
struct WeightedFold {
  using Input = T;
  using Work = WorkType;

  LongWeights<Work> weights;
  Finish finish;

  [[nodiscard]] PITCHMAT_HD Work enter(T value) const {
    if constexpr (std::is_integral_v<Work>) {
      return value;
    } else {
      return to_work<Work>(value);
    }
  }

  [[nodiscard]] PITCHMAT_HD auto leave(Work sum) const { return finish(sum); }

  template <FoldAxis Axis, class Load, int Lanes, int Count>
  PITCHMAT_HD void apply(const Load& load, int length, Pixel<Work, Lanes> (&results)[Count]) const {
    using Values = Pixel<Work, Lanes>;
    // A box that no tile can hold has no other kernel to agree with, so its order is free.
    if (weights.all_ones && length > max_fused_filter_size) {
      const auto add = [](Values a, const Values& b) {
        PITCHMAT_UNROLL
        for (int i = 0; i < Lanes; ++i) {
          a[i] = rounded::add(a[i], b[i]);
        }
        return a;
      };
      fold_overlapping(load, length, add, results);
      return;
    }
    PITCHMAT_UNROLL
    for (int r = 0; r < Count; ++r) {
      results[r] = {};
    }
    const auto add = [](Values& sum, const Values& values, Work weight) {
      PITCHMAT_UNROLL
      for (int i = 0; i < Lanes; ++i) {
        sum[i] = rounded::fma(weight, values[i], sum[i]);
      }
    };
    fold_in_order(load, length, weights.template along<Axis>(), add, results);
  }
};

/// A weight for each pixel of a square. Those that are zero are skipped, so they spread no NaN.
template <class T, class Result, int Reach>
struct WeightedSquare : WindowDefaults<T, Result, Reach, Reach> {
  using Work = WorkFor<T>;
  static constexpr int side = (2 * Reach) + 1;
  static constexpr int longest_pack = sizeof(T) == 1 ? 8 : 4;
  static constexpr int most_rows = 4;

  Work weights[side][side];
  Work offset;
  int top;  ///< The rows above and below the middle that have weights.
  int bottom;
  SumStart<Work> start{};

  template <class Tile, int Begin, int End, int Rows>
  PITCHMAT_HD void apply(const Tile& tile, Line<Result, Begin, End> (&results)[Rows]) const {
    Work sums[Rows][End - Begin];
    start.clear(sums);
    if constexpr (Reach <= tuning::longest_unrolled_reach) {
      PITCHMAT_UNROLL
      for (int dy = -Reach; dy <= Reach; ++dy) {
        add_row<Begin>(tile.below(dy), weights[Reach + dy], sums);
      }
    } else {
      PITCHMAT_NO_UNROLL
      for (int dy = -top; dy <= bottom; ++dy) {
        add_row<Begin>(tile.below(dy), weights[Reach + dy], sums);
      }
    }
    PITCHMAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      PITCHMAT_UNROLL
      for (int i = Begin; i < End; ++i) {
        results[r].set(i, saturate_cast<Result>(rounded::add(sums[r][i - Begin], offset)));
      }
    }
  }

 private:
  template <int Begin, class Tile, int Rows, int Count>
  static PITCHMAT_HD void add_row(const Tile& tile, const Work (&row)[side],
                                  Work (&sums)[Rows][Count]) {
    constexpr int halo = halo_of<Tile>(Reach);
    PITCHMAT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto line = tile.template load<Begin - halo, Begin + Count + halo>(r);
      PITCHMAT_UNROLL
      for (int k = 0; k < side; ++k) {
        // An integer is never NaN, so it needs no test.
        if (std::is_integral_v<T> || row[k] != 0) {
          PITCHMAT_UNROLL
          for (int i = 0; i < Count; ++i) {
            const T value = line.get(Begin + i + ((k - Reach) * Tile::stride));
            sums[r][i] = rounded::fma(row[k], to_work<Work>(value), sums[r][i]);
          }
        }
      }
    }
  }
};

/// The same for a window of any size, from a table of the weights that are not zero.
template <class T, class Result>
struct WeightedNeighborhood {
  using Work = WorkFor<T>;

  struct Tap {
    std::int16_t dy;
    std::int16_t dx;
    Work weight;
  };

  const Tap* taps;
  int count;
  Work offset;

  PITCHMAT_HD Result operator()(const Neighborhood<T>& pixels) const {
    Work sum = 0;
    for (int k = 0; k < count; ++k) {
      sum = rounded::fma(taps[k].weight, to_work<Work>(pixels(taps[k].dy, taps[k].dx)), sum);
    }
    return saturate_cast<Result>(rounded::add(sum, offset));
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
