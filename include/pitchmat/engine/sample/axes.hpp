#pragma once

#include <cmath>

#include "pitchmat/backend/rounded.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/sample/resize_axis.hpp"
#include "pitchmat/engine/sample/taps.hpp"
#include "pitchmat/expr/geometry.hpp"
#include "pitchmat/expr/sampling.hpp"

// One direction of a separable resampling. An axis has
//   taps(index)      the taps of a pixel of the result; neither of their ends ever moves back
//   source(pixel)    the pixel of the image that stands for one that may be outside it

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// A base for the axes of a resize, whose border repeats the outermost pixel.
template <class Real>
struct ReplicatingAxis {
  ResizeAxis<Real> positions;

  [[nodiscard]] PITCHMAT_HD int source(int pixel) const {
    return least(greatest(pixel, 0), positions.last());
  }
};

template <class Real>
struct LinearTaps {
  static constexpr int fixed_count = 2;

  int first;
  Real fraction;  ///< The second pixel's weight.

  static PITCHMAT_HD constexpr int count() { return 2; }
};

template <class Real>
struct LinearAxis : ReplicatingAxis<Real> {
  /// Whether the nearest pixel has all the weight. It is one of the two unless the image shrinks.
  bool nearest;

  [[nodiscard]] PITCHMAT_HD LinearTaps<Real> taps(int index) const {
    const Subpixel<Real> at = this->positions.centre(index);
    return {at.whole,
            nearest ? static_cast<Real>(this->positions.nearest(index) - at.whole) : at.fraction};
  }
};

template <class Real>
struct CubicAxis : ReplicatingAxis<Real> {
  [[nodiscard]] PITCHMAT_HD FixedTaps<Real, 4> taps(int index) const {
    return cubic_taps(this->positions.centre(index));
  }
};

template <class Real>
struct LanczosAxis : ReplicatingAxis<Real> {
  [[nodiscard]] PITCHMAT_HD FixedTaps<Real, 8> taps(int index) const {
    return lanczos_taps(this->positions.centre(index));
  }
};

/// OpenCV leaves out a pixel of which an area covers at most this much.
inline constexpr double area_sliver = 1e-3;

template <class Real>
struct AreaAxis : ReplicatingAxis<Real> {
  Real factor;
  /// As in OpenCV, if either direction grows then both blend just two pixels.
  bool two_taps;

  [[nodiscard]] PITCHMAT_HD BoxTaps<Real> taps(int index) const {
    const Subpixel<Real> begin = this->positions.edge(index);
    const Real head = rounded::subtract(Real{1}, begin.fraction);
    if (two_taps) {
      const Real beyond = rounded::fma(-head, factor, Real{1});
      // OpenCV takes the fraction of this as a float, so what rounds to 1 counts as 0.
      const Real second = beyond > 0 && saturate_cast<float>(beyond) < 1 ? beyond : 0;
      const int first = this->source(begin.whole);
      return {first, first + 1, rounded::subtract(Real{1}, second), second, 1};
    }
    constexpr auto sliver = static_cast<Real>(area_sliver);
    const Subpixel<Real> end = this->positions.edge(index + 1);
    BoxTaps<Real> box{begin.whole, end.whole, head, end.fraction, factor};
    if (end.whole > this->positions.last()) {
      const auto length = static_cast<Real>(end.whole - begin.whole);
      // A box that the image's end cuts short is the mean of what is left.
      const Real covered = rounded::subtract(length, begin.fraction);
      if (rounded::multiply(covered, factor) < 1 - (sliver * sliver)) {
        box.scale = rounded::divide(Real{1}, covered);
      }
    }
    if (box.tail <= sliver) {
      --box.last;
      box.tail = 1;
    }
    if (box.head <= sliver) {
      ++box.first;
      box.head = 1;
    }
    box.head = box.first == box.last ? least(box.head, box.tail) : box.head;
    return box;
  }
};

/// The axis of a resize that can give the taps of every interpolation.
template <class Real>
AreaAxis<Real> resize_axis(int length, double factor, Factors both) {
  return {{{length, factor}}, static_cast<Real>(factor), greatest(both.across, both.down) > 1};
}

template <class Real, bool Up>
struct PyramidAxis;

template <class Real>
struct PyramidAxis<Real, false> {
  int last;

  static PITCHMAT_HD FixedTaps<Real, 5> taps(int index) {
    return {(2 * index) - 2, {1, 4, 6, 4, 1}, Real{0.0625}};
  }

  /// `Border::reflect_101`, for a pixel at most two outside.
  [[nodiscard]] PITCHMAT_HD int source(int pixel) const {
    const int folded = pixel > last ? last - (pixel - last) : pixel;
    const int mirrored = folded < 0 ? -folded : folded;
    return mirrored > last ? 0 : mirrored;
  }
};

/// The image is spread out with zeros between its pixels, and that is blurred. Reflecting the
/// spread image mirrors the first pixel's neighbour, but repeats the last pixel.
template <class Real>
struct PyramidAxis<Real, true> {
  int last;

  static PITCHMAT_HD FixedTaps<Real, 3> taps(int index) {
    const bool odd = index % 2 != 0;
    return {(index / 2) - 1,
            {odd ? Real{0} : Real{1}, odd ? Real{4} : Real{6}, odd ? Real{4} : Real{1}},
            Real{0.125}};
  }

  [[nodiscard]] PITCHMAT_HD int source(int pixel) const {
    return least(pixel < 0 ? -pixel : pixel, last);
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
