#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "pitchmat/analysis/driver.hpp"
#include "pitchmat/analysis/levels.hpp"
#include "pitchmat/analysis/shared_bins.hpp"
#include "pitchmat/backend/atomics.hpp"
#include "pitchmat/backend/block.hpp"
#include "pitchmat/backend/warp.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/plan.hpp"
#include "pitchmat/engine/reduce/scratch.hpp"
#include "pitchmat/engine/reduce/source.hpp"
#include "pitchmat/engine/reduce/target.hpp"
#include "pitchmat/engine/stencil/pass.hpp"
#include "pitchmat/engine/thread_coords.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/expr/selection.hpp"

// A histogram is a sink, as a reduction is, with the same readers and plan. It takes one launch and
// no clearing of the result: a block counts in shared memory, and then adds each bin to a 64-bit
// counter whose high half counts the blocks. The thread that adds last has the total, so it stores
// that and puts the counter back to zero.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Whether every value of an image or a selection is an integer from 0 to 255.
template <class X, class Node = decltype(selection_of(std::declval<const X&>()).node)>
constexpr bool has_byte_values() {
  using Types = Reducing<X>;
  if constexpr (std::is_integral_v<typename Types::Element>) {
    constexpr Bounds bounds = Node::template bounds<typename Types::Real>();
    return bounds.low >= 0 && bounds.high <= 255;
  } else {
    return false;
  }
}

/// A bin for each value of a byte.
struct ByteBins {
  static constexpr int bins = 256;

  template <class T>
  [[nodiscard]] PITCHMAT_HD int operator()(T value) const {
    return static_cast<int>(value);
  }
};

/// The bins between the `thresholds_of` some levels. A value outside them, or NaN, is in bin -1.
template <class T>
struct LevelBins {
  const T* thresholds;
  int bins;
  T low;
  T high;
  float start;  ///< With `scale`, gives the bin that a value would have if the levels were even.
  float scale;

  template <class Value>
  [[nodiscard]] PITCHMAT_HD int operator()(Value given) const {
    const auto value = static_cast<T>(given);
    if (!(value >= low && value < high)) {
      return -1;
    }
    const int guess = least<int>(
        saturate_cast<std::uint16_t>(((static_cast<float>(value) - start) * scale) - 0.499F),
        bins - 1);
    int first = 0;
    int last = bins - 1;
    if (value < thresholds[guess]) {
      last = guess - 1;
    } else if (value < thresholds[guess + 1]) {
      return guess;
    } else {
      first = guess + 1;
    }
    PITCHMAT_NO_UNROLL
    while (first < last) {
      const int middle = (first + last + 1) / 2;
      if (value < thresholds[middle]) {
        last = middle - 1;
      } else {
        first = middle;
      }
    }
    return first;
  }
};

template <class Reader, class Bins>
struct CountBins {
  static constexpr int threads = 1024;
  static constexpr int resident_blocks = 1;
  static constexpr int channels = Reader::channels;
  static constexpr int pack = Reader::pack;
  static constexpr bool of_bytes = std::is_same_v<Bins, ByteBins>;
  // The search for a bin is long, and is repeated in the code for each value that a thread holds.
  static constexpr int packs_per_thread =
      of_bytes ? tuning::reduce_packs_per_thread(pack * Reader::unit_bytes) : 1;
  static constexpr bool down_columns = (Reader::access_pattern & AccessPattern::down_columns) != 0;
  static constexpr TilePolicy policy{pack, packs_per_thread, down_columns};

  Reader source;
  Bins bin_of;
  Plan plan;
  std::uint32_t blocks_per_slice;
  int copy_bits;
  std::uint64_t* counters;
  std::int32_t* result;  ///< Like the counters, it has the channels of each bin together.

  PITCHMAT_DEVICE void operator()(const backend::ThreadBlock<threads>& block) const {
    constexpr int byte_copy_bits = SharedBins::copy_bits_for(256 * channels);
    const SharedBins shared{block.template shared<std::uint32_t>(),
                            of_bytes ? byte_copy_bits : copy_bits};
    const std::uint32_t slice = of_bytes ? 0 : block.index() / blocks_per_slice;
    const int first = static_cast<int>(slice) * SharedBins::words;
    block.each([&](int thread) { shared.clear<threads>(thread); });
    block.each([&](int thread) {
      const std::uint32_t all = blocks_per_slice * threads;
      const std::uint32_t own = ((block.index() - (slice * blocks_per_slice)) * threads) + thread;
      for (std::uint64_t i = own; i < plan.body.threads; i += all) {
        take<pack, AccessMode::aligned>(body_coords<pack, packs_per_thread, down_columns>(plan, i),
                                        shared, first, thread);
      }
      // The last threads of the grid have least of the body.
      for (std::uint64_t i = all - 1 - own; i < plan.edges.threads; i += all) {
        take<1, AccessMode::narrow>(
            edge_coords<pack, tuning::edge_units_per_thread, down_columns>(plan, i), shared, first,
            thread);
      }
    });
    block.finally([&](int thread) {
      const int count = least((bin_of.bins * channels) - first, +SharedBins::words);
      for (int i = thread; i < count; i += threads) {
        const std::uint64_t own = (std::uint64_t{1} << 32) | shared.total(i);
        const std::uint64_t sum = backend::atomic_add(counters + first + i, own) + own;
        if (sum >> 32 == blocks_per_slice) {
          result[first + i] = static_cast<std::int32_t>(sum);
          counters[first + i] = 0;
        }
      }
    });
  }

 private:
  template <int N, AccessMode How, int Count>
  PITCHMAT_HD void take(const ThreadCoords<Count>& coords, const SharedBins& shared, int first,
                        int thread) const {
    if (!coords.real[0]) {
      return;
    }
    constexpr AccessMode other =
        How == AccessMode::aligned && Reader::may_shift ? AccessMode::shifted : How;
    typename Reader::template Fetched<N> loaded[Count];
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      loaded[j] = other != How && plan.shifted
                      ? source.template fetch<N, other>(coords.y, coords.x[j])
                      : source.template fetch<N, How>(coords.y, coords.x[j]);
    }
    backend::issue_loads();
    PITCHMAT_UNROLL
    for (int j = 0; j < Count; ++j) {
      if (coords.real[j]) {
        count_runs<N>(source.template along<N>(loaded[j]), shared, first, thread);
      }
    }
  }

  template <int N, class Runs>
  PITCHMAT_HD void count_runs(const Runs& runs, const SharedBins& shared, int first,
                              int thread) const {
    PITCHMAT_UNROLL
    for (int i = 0; i < N * channels; ++i) {
      const auto& run = runs[i % channels];
      const auto bin = static_cast<std::uint32_t>((bin_of(run.values[i / channels]) * channels) +
                                                  (i % channels) - first);
      if (run.chosen[i / channels] && (of_bytes || bin < SharedBins::words)) {
        shared.count(bin, thread);
      }
    }
  }
};

/// Counts a selection into `result`, which has a number for each channel of each bin.
template <class Node, class Mask, class Bins>
void queue_counts(const Selection<Node, Mask>& selection, Size size, const Bins& bins,
                  std::int32_t* result, Binding& binding) {
  const Call& call = binding.call();
  const auto source = lower_selection(selection, binding);
  using Body = CountBins<Bare<decltype(source)>, Bins>;
  Plan plan;
  if (!size.empty()) {
    plan = plan_for<Body>(extent_of<whole_pixels>(size), binding.continuous(), source.anchor(),
                          source);
  }
  const int count = bins.bins * Body::channels;
  std::uint64_t* counters = Scratch::of(call).counters();
  if (count > Scratch::counter_count) {
    const std::size_t bytes = count * sizeof(std::uint64_t);
    counters = reinterpret_cast<std::uint64_t*>(binding.temporary(bytes));
    backend::zero(counters, bytes, call.stream());
  }
  const int slices = divide_up(count, SharedBins::words);
  const auto most = static_cast<std::uint64_t>(
      greatest(cached_properties(call.device()).multiprocessors / slices, 1));
  const auto blocks = static_cast<std::uint32_t>(
      least(((plan.body.threads + plan.edges.threads) / Body::threads) + 1, most));
  queue_blocks(Body{source, bins, plan, blocks, SharedBins::copy_bits_for(count), counters, result},
               blocks * slices, SharedBins::bytes, call);
}

/// Adds up the counts of a byte's values for each bin.
template <int Channels>
struct FoldCounts {
  static constexpr int threads = 256;
  static constexpr int resident_blocks = 1;

  std::int32_t bin_of[256];  ///< Ascending: -1 below the levels, and `bins` above them.
  int bins;
  const std::int32_t* of_values;
  std::int32_t* result;

  PITCHMAT_DEVICE void operator()(const backend::ThreadBlock<threads>& block) const {
    std::int32_t* const sums = block.template shared<std::int32_t>();
    const int first = static_cast<int>(block.index()) * threads;
    block.each([&](int thread) { sums[thread] = 0; });
    block.each([&](int value) {
      for (int c = 0; c < Channels; ++c) {
        const int place = (bin_of[value] * Channels) + c - first;
        if (place >= 0 && place < threads) {
          backend::atomic_add(sums + place, of_values[(value * Channels) + c]);
        }
      }
    });
    block.finally([&](int thread) {
      if (first + thread < bins * Channels) {
        result[first + thread] = sums[thread];
      }
    });
  }
};

/// The same as `queue_counts`, between levels. Bytes are counted by value first, which saves a
/// search for each pixel.
template <class Node, class Mask>
void queue_counts_between(const Selection<Node, Mask>& selection, Size size, const Levels& levels,
                          std::int32_t* result, Binding& binding) {
  using Input = InputOf<Selection<Node, Mask>>;
  using Value = typename Input::Value;
  const int bins = levels.bins();
  if constexpr (has_byte_values<Selection<Node, Mask>>()) {
    using Fold = FoldCounts<Node::channels>;
    const Workspace workspace(sizeof(std::int32_t) * 256 * Node::channels, binding.call());
    auto* const of_values = static_cast<std::int32_t*>(workspace.data());
    Fold fold{{}, bins, of_values, result};
    const std::vector<std::int32_t> thresholds = thresholds_of<std::int32_t>(levels);
    for (int value = 0, reached = 0; value < 256; ++value) {
      while (reached <= bins && thresholds[reached] <= value) {
        ++reached;
      }
      fold.bin_of[value] = reached - 1;
    }
    queue_counts(selection, size, ByteBins{}, of_values, binding);
    queue_blocks(fold, divide_up(bins * Node::channels, Fold::threads),
                 Fold::threads * sizeof(std::int32_t), binding.call());
  } else {
    // An integer type has room for a level above every value.
    using T = std::conditional_t<std::is_integral_v<Value>,
                                 std::conditional_t<(Input::bits < 31), std::int32_t, std::int64_t>,
                                 Value>;
    const std::vector<T> thresholds = thresholds_of<T>(levels);
    queue_counts(selection, size,
                 LevelBins<T>{device_table(thresholds, binding), bins, thresholds.front(),
                              thresholds.back(), saturate_cast<float>(levels[0]),
                              saturate_cast<float>(bins / (levels[bins] - levels[0]))},
                 result, binding);
  }
}

/// Checks an image or a selection, and a destination of `length` s32 pixels with its channels in
/// device or pinned memory. Then calls `queue(selection, size, result, binding)`.
template <class X, class D, class Queue>
void count_into(const char* operation, const X& x, D&& to, int length, const Stream& stream,
                const Queue& queue) {
  static_assert(std::is_same_v<typename Bare<D>::Element, std::int32_t>,
                "pitchmat: counts and levels are stored as s32");
  const auto& selection = selection_of(x);
  OperandInfo info = validate_selection(operation, selection);
  check_countable(operation, info.size);
  auto target = result_target<std::int32_t, X::channels>(std::forward<D>(to), {length, 1}, info);
  const Call call(operation, stream, info.device);
  const auto view = target.open(call);
  WriteSet written;
  // With no size of element, any source that overlaps it is copied aside.
  written.add({footprint_of(view), 0, 0});
  written.seal(operation);
  Binding binding(call, written);
  queue(selection, info.size, view.data(), binding);
  target.commit();
  call.finish_or_share_wait();
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
