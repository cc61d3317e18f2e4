#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"

// The shapes and weights that filters take. The filter that is given one checks it, so that the
// error names the operation.

PITCHMAT_BEGIN_NAMESPACE

/// The longest side of a filter's window.
inline constexpr int max_filter_size = 1023;

/// The longest side of a window that is a template argument and fuses with the steps round it.
inline constexpr int max_fused_filter_size = 15;

/// The size of a filter's window, and the place in it of the pixel that is being computed. Write
/// `5` for 5x5, or `{width, height}`. The anchor is then the middle, rounded down to the right.
struct FilterWindow {
  FilterWindow(int side) : FilterWindow(side, side) {}
  FilterWindow(int width, int height) : FilterWindow(Size{width, height}) {}
  FilterWindow(Size sides) : size(sides), anchor{sides.width / 2, sides.height / 2} {}
  FilterWindow(Size sides, Point anchor_at) : size(sides), anchor(anchor_at) {}

  /// In `gaussian_blur(x, to, 1.5)` the number would be taken for the window, not for sigma.
  template <class Real, detail::Require<std::is_floating_point_v<Real>> = 0>
  FilterWindow(Real side) = delete;

  Size size;
  Point anchor;
};

/// A Gaussian's standard deviations in pixels. Write one number for both, or `{x, y}`. An `x` of 0
/// is worked out from the window's width. A `y` of 0 is `x`, or if that is 0 too is worked out from
/// the height.
struct GaussianSigma {
  GaussianSigma(double both = 0) : x(both), y(both) {}
  GaussianSigma(double across, double down) : x(across), y(down) {}

  double x;
  double y;
};

/// The weights of `filter_2d`. They are laid over the image as they are written, not mirrored.
struct FilterKernel {
  /// The weights row by row.
  FilterKernel(FilterWindow shape, std::vector<double> row_by_row)
      : window(shape), weights(std::move(row_by_row)) {}

  /// `{{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}`. Throws `InvalidArgument` if rows differ in length.
  FilterKernel(std::initializer_list<std::initializer_list<double>> rows)
      : window(rows.size() == 0 ? 0 : static_cast<int>(rows.begin()->size()),
               static_cast<int>(rows.size())) {
    for (const auto& row : rows) {
      if (row.size() != rows.begin()->size()) {
        detail::throw_invalid_argument("FilterKernel", "one row has ", rows.begin()->size(),
                                       " weights and another has ", row.size());
      }
      // GCC 12 at -O3 warns of an overflow that cannot happen if this uses `insert`.
      for (const double weight : row) {
        weights.push_back(weight);
      }
    }
  }

  FilterWindow window;
  std::vector<double> weights;
};

/// The weights of `separable_filter`: along a row, and down a column. Neither is mirrored.
struct SeparableKernel {
  /// Anchored in the middle.
  SeparableKernel(std::vector<double> across, std::vector<double> down)
      : horizontal(std::move(across)),
        vertical(std::move(down)),
        anchor{static_cast<int>(horizontal.size() / 2), static_cast<int>(vertical.size() / 2)} {}

  SeparableKernel(std::vector<double> across, std::vector<double> down, Point anchor_at)
      : horizontal(std::move(across)), vertical(std::move(down)), anchor(anchor_at) {}

  std::vector<double> horizontal;
  std::vector<double> vertical;
  Point anchor;
};

namespace detail {

PITCHMAT_NOINLINE inline void check_window(const char* operation, const FilterWindow& window) {
  const Size size = window.size;
  if (size.empty()) {
    throw_invalid_argument(operation, "the window is ", size, ", which is empty");
  }
  if (size.width > max_filter_size || size.height > max_filter_size) {
    throw_invalid_argument(operation, "the window is ", size, ", but the limit is ",
                           max_filter_size, " a side");
  }
  if (window.anchor.x < 0 || window.anchor.x >= size.width || window.anchor.y < 0 ||
      window.anchor.y >= size.height) {
    throw_invalid_argument(operation, "the anchor (", window.anchor.x, ", ", window.anchor.y,
                           ") lies outside the window of ", size);
  }
}

/// Checks a window that has to be odd in both directions, and anchored in its middle.
PITCHMAT_NOINLINE inline void check_centered(const char* operation, const FilterWindow& window) {
  check_window(operation, window);
  if (window.size.width % 2 == 0 || window.size.height % 2 == 0) {
    throw_invalid_argument(operation, "the window is ", window.size, ", but has to be odd");
  }
  if (window.anchor != FilterWindow(window.size).anchor) {
    throw_invalid_argument(operation, "the anchor has to be the middle of the window");
  }
}

/// Checks that a window has one entry, a weight or a flag, for each of its pixels.
PITCHMAT_NOINLINE inline void check_entries(const char* operation, const FilterWindow& window,
                                            std::size_t count) {
  check_window(operation, window);
  if (count != static_cast<std::size_t>(window.size.area())) {
    throw_invalid_argument(operation, "a window of ", window.size, " needs ", window.size.area(),
                           " values, but has ", count);
  }
}

PITCHMAT_NOINLINE inline void check_finite(const char* operation, const char* what, double value) {
  if (!std::isfinite(value)) {
    throw_invalid_argument(operation, what, " is ", value, ", but has to be finite");
  }
}

/// The pixels that a window has on each side of its anchor.
inline Margins reach_of(const FilterWindow& window) {
  return {window.anchor.y, window.size.height - 1 - window.anchor.y, window.anchor.x,
          window.size.width - 1 - window.anchor.x};
}

/// The most of those on any side.
inline int radius_of(const FilterWindow& window) {
  const Margins reach = reach_of(window);
  return greatest(reach.top, reach.bottom, reach.left, reach.right);
}

/// Checks that a window lies in the square of that side round its anchor.
PITCHMAT_NOINLINE inline void check_fits(const char* operation, const FilterWindow& window,
                                         int side) {
  if (radius_of(window) > side / 2) {
    throw_invalid_argument(operation, "the window reaches ", radius_of(window),
                           " pixels from its anchor, but the template argument ", side, " allows ",
                           side / 2);
  }
}

/// Stops the build unless `Side` can be a window's template argument.
template <int Side>
constexpr void check_side() {
  static_assert(Side >= 1 && Side <= max_filter_size && Side % 2 == 1,
                "pitchmat: a window's side has to be odd, and from 1 to 1023");
}

}  // namespace detail

/// The pixels that an erosion or a dilation takes in. A size converts to a rectangle. It is laid
/// over the image as it is written, not mirrored.
struct StructuringElement {
  StructuringElement(int side) : window(side) {}
  StructuringElement(int width, int height) : window(width, height) {}
  StructuringElement(Size size) : window(size) {}
  StructuringElement(FilterWindow rectangle) : window(rectangle) {}

  /// The pixels whose flag, row by row, is not zero. Throws `InvalidArgument` unless there is a
  /// flag for each pixel.
  StructuringElement(FilterWindow shape, std::vector<std::uint8_t> row_by_row)
      : window(shape), flags(std::move(row_by_row)) {
    detail::check_entries("StructuringElement", window, flags.size());
  }

  /// The ellipse that fills a window, as OpenCV draws it.
  static StructuringElement ellipse(FilterWindow shape) {
    const int across = shape.size.width / 2;
    const int down = shape.size.height / 2;
    return drawn("ellipse", shape, [&](int y, int x) {
      const double height = down == 0 ? 1 : 1 - (1.0 * (y - down) * (y - down) / (down * down));
      return std::abs(x - across) <= (down == 0 ? 0 : std::nearbyint(across * std::sqrt(height)));
    });
  }

  /// The row and the column of a window's anchor.
  static StructuringElement cross(FilterWindow shape) {
    return drawn("cross", shape,
                 [&](int y, int x) { return y == shape.anchor.y || x == shape.anchor.x; });
  }

  FilterWindow window;
  std::vector<std::uint8_t> flags;  ///< Empty for a rectangle.

 private:
  template <class Inside>
  static StructuringElement drawn(const char* name, const FilterWindow& shape, Inside inside) {
    detail::check_window(name, shape);
    std::vector<std::uint8_t> row_by_row;
    for (int y = 0; y < shape.size.height; ++y) {
      for (int x = 0; x < shape.size.width; ++x) {
        row_by_row.push_back(inside(y, x) ? 1 : 0);
      }
    }
    return {shape, std::move(row_by_row)};
  }
};

PITCHMAT_END_NAMESPACE
