#pragma once

#include <cmath>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/layout.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/expr/border_rule.hpp"
#include "pitchmat/expr/geometry.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/expr/typing.hpp"

// The nodes that read their operand between its pixels: resizes, pyramids and warps.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Throws unless an image of one size can be sampled to give the other.
PITCHMAT_NOINLINE inline void check_sampled_size(const char* operation, Size from, Size to) {
  check_size(operation, to);
  if (from.empty() && !to.empty()) {
    throw_invalid_argument(operation, "an empty image cannot be made ", to);
  }
}

/// A base for nodes whose values are unrounded floats.
template <class Node>
struct SampledNode : RemapNode<Node> {
  using RemapNode<Node>::RemapNode;

  template <class Real>
  using Value = Real;

  template <class>
  static constexpr Bounds bounds() {
    return {0, 0};
  }
};

/// The pixels of a resize's result for each one of its operand.
struct Factors {
  double across = 1;
  double down = 1;
};

/// Each side times its factor, rounded to the nearest integer.
PITCHMAT_NOINLINE inline Size scaled_size(const char* operation, Size from, Factors factors) {
  for (const double factor : {factors.across, factors.down}) {
    if (!(factor > 0) || !std::isfinite(factor)) {
      throw_invalid_argument(operation, "a factor has to be a finite number above 0");
    }
  }
  const double width = from.width * factors.across;
  const double height = from.height * factors.down;
  if (greatest(width, height) > highest<int>) {
    throw_invalid_argument(operation, "the factors make a side of ", from,
                           " longer than the limit of ", highest<int>);
  }
  const Size to{saturate_cast<int>(width), saturate_cast<int>(height)};
  if (to.empty() && !from.empty()) {
    throw_invalid_argument(operation, "the factors make an image of ", from, " empty");
  }
  return to;
}

template <class Node>
struct Resized : SampledNode<Node> {
  Resized(Node operand, Size size, Interpolation how)
      : SampledNode<Node>("resize", std::move(operand)), interpolation(how) {
    check_sampled_size("resize", this->from, size);
    this->to = size;
    if (!size.empty()) {
      factors = {static_cast<double>(size.width) / this->from.width,
                 static_cast<double>(size.height) / this->from.height};
    }
  }

  /// The factors differ from the ratios of the two sizes where a size is rounded. As in OpenCV, an
  /// image that keeps its size is only copied.
  Resized(const Node& operand, Factors given, Interpolation how)
      : SampledNode<Node>("resize_by", operand), interpolation(how) {
    this->to = scaled_size("resize_by", this->from, given);
    if (this->to != this->from) {
      factors = given;
    }
  }

  Interpolation interpolation;
  Factors factors;
};

/// The next level of a Gaussian pyramid, which is larger if `Up`.
template <bool Up, class Node>
struct PyramidLevel : SampledNode<Node> {
  static constexpr const char* name = Up ? "pyramid_up" : "pyramid_down";

  explicit PyramidLevel(const Node& operand) : SampledNode<Node>(name, operand) {
    const auto [width, height] = this->from;
    this->to = Up ? scaled_size(name, this->from, {2, 2})
                  : Size{width - (width / 2), height - (height / 2)};
  }
};

/// A warp's positions are floats, which up to here still tell halves of a pixel apart.
inline constexpr int longest_warped_side = 1 << 22;

PITCHMAT_NOINLINE inline void check_warped_size(const char* operation, Size from, Size to,
                                                const BorderRule& border) {
  const bool all_border =
      border.horizontal == Border::constant && border.vertical == Border::constant;
  check_sampled_size(operation, all_border ? to : from, to);
  for (const Size size : {from, to}) {
    if (greatest(size.width, size.height) > longest_warped_side) {
      throw_invalid_argument(operation, "an image of ", size,
                             " has a side longer than the limit of ", longest_warped_side);
    }
  }
}

/// Where a pixel of a warp's result lies in its operand: x, then y.
using SourcePoint = Pixel<float, 2>;

/// A map that is an image of two channels.
template <class Node>
struct MapImage {
  Node node;
};

/// `Map` is a `MapImage`, or a functor from a pixel's column and row to a `SourcePoint`.
template <class Map, class Node>
struct Warped : SampledNode<Node> {
  Warped(const char* operation, const Node& operand, const Map& positions, Size size,
         Interpolation how, const BorderRule& rule)
      : SampledNode<Node>(operation, operand),
        map(positions),
        interpolation(how == Interpolation::area ? Interpolation::linear : how),
        border(rule) {
    checked_enum(operation, "interpolation", how, Interpolation::lanczos);
    check_warped_size(operation, this->from, size, rule);
    this->to = size;
  }

  Map map;
  Interpolation interpolation;
  BorderRule border;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
