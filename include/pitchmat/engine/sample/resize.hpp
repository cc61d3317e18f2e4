#pragma once

#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/gather.hpp"
#include "pitchmat/engine/readers.hpp"
#include "pitchmat/engine/sample/axes.hpp"
#include "pitchmat/engine/sample/taps.hpp"
#include "pitchmat/engine/sample/tuning.hpp"
#include "pitchmat/expr/sampling.hpp"

// Resizes and pyramids of any expression, as readers of the element-wise kernel.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// A base for samplers that blend their operand's pixels in `Real`.
template <class Reader, class Real>
struct Blending : Sampling<Reader> {
  using Value = Real;
  using Source = typename Reader::Value;
  using Unit = Pixel<Real, Reader::channels>;
  static constexpr int unit_bytes = tuning::access_bytes;
  static constexpr int longest_pack = tuning::sampled_pixels_per_pack;
  static constexpr bool samples_packs = true;

  template <AccessMode How>
  [[nodiscard]] PITCHMAT_HD Unit read(int row, int column) const {
    return to_real<Real>(read_unit<How>(this->reader, row, column));
  }

  /// Blends the pixels of two rows and two columns, all inside the operand.
  template <AccessMode How>
  [[nodiscard]] PITCHMAT_HD Unit bilinear(int top, int bottom, int left, int right, Real across,
                                          Real down) const {
    return lerp<Source>(lerp<Source>(read<How>(top, left), read<How>(top, right), across),
                        lerp<Source>(read<How>(bottom, left), read<How>(bottom, right), across),
                        down);
  }
};

/// It chooses the interpolation once for a whole pack. With no branch between its pixels, they
/// share the work of finding their rows, and all their loads can be in flight together.
template <class Reader, class Real>
struct ResizeSampler : Blending<Reader, Real> {
  using Source = typename Reader::Value;
  static constexpr int channels = Reader::channels;

  AreaAxis<Real> across;
  AreaAxis<Real> down;
  Interpolation interpolation;

  template <int N>
  [[nodiscard]] PITCHMAT_HD Pack<Real, N * channels> sample_pack(int y, int x,
                                                                 bool whole_units) const {
    if (interpolation > Interpolation::linear) {
      return gather_in_a_loop<N>([&](int i) { return weighted(y, x + i); });
    }
    if constexpr (N > 1 && channels % 2 == 0) {
      if (whole_units) {
        return nearest_or_linear<N, AccessMode::aligned>(y, x);
      }
    }
    return nearest_or_linear<N, AccessMode::narrow>(y, x);
  }

 private:
  template <int N, AccessMode How>
  [[nodiscard]] PITCHMAT_HD Pack<Real, N * channels> nearest_or_linear(int y, int x) const {
    if (interpolation == Interpolation::nearest) {
      const int row = down.positions.nearest(y);
      return gather<N>(
          [&](int i) { return this->template read<How>(row, across.positions.nearest(x + i)); });
    }
    const Subpixel<Real> row = down.positions.centre(y);
    return gather<N>([&](int i) {
      const Subpixel<Real> column = across.positions.centre(x + i);
      return this->template bilinear<How>(
          down.source(row.whole), down.source(row.whole + 1), across.source(column.whole),
          across.source(column.whole + 1), column.fraction, row.fraction);
    });
  }

  [[nodiscard]] PITCHMAT_HD Pixel<Real, channels> weighted(int y, int x) const {
    const auto read = [this](int row, int column) {
      return this->template read<AccessMode::narrow>(down.source(row), across.source(column));
    };
    if (interpolation == Interpolation::area) {
      return sum_columns_first<Source>(across.taps(x), down.taps(y), read);
    }
    const Subpixel<Real> column = across.positions.centre(x);
    const Subpixel<Real> row = down.positions.centre(y);
    return interpolation == Interpolation::cubic
               ? sum_rows_first<Source>(cubic_taps(column), cubic_taps(row), read)
               : sum_columns_first<Source>(lanczos_taps(column), lanczos_taps(row), read);
  }
};

template <class Reader, class Real, bool Up>
struct PyramidSampler : Blending<Reader, Real> {
  PyramidAxis<Real, Up> across;
  PyramidAxis<Real, Up> down;

  template <int N>
  [[nodiscard]] PITCHMAT_HD auto sample_pack(int y, int x, bool /*whole_units*/) const {
    const auto read = [this](int row, int column) {
      return this->template read<AccessMode::narrow>(down.source(row), across.source(column));
    };
    return gather_in_a_loop<N>([&](int i) {
      return sum_columns_first<typename Reader::Value>(across.taps(x + i), down.taps(y), read);
    });
  }
};

template <class Real, int, class Node>
auto lower(const Resized<Node>& node, Binding& binding) {
  return GatherReader<ResizeSampler<RemappedReader<Real, Node>, Real>>{
      {},
      {{{lower_remapped<Real>(node, binding)}},
       resize_axis<Real>(node.from.width, node.factors.across, node.factors),
       resize_axis<Real>(node.from.height, node.factors.down, node.factors),
       node.interpolation}};
}

template <class Real, int, bool Up, class Node>
auto lower(const PyramidLevel<Up, Node>& node, Binding& binding) {
  return gather_reader(PyramidSampler<RemappedReader<Real, Node>, Real, Up>{
      {{lower_remapped<Real>(node, binding)}}, {node.from.width - 1}, {node.from.height - 1}});
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
