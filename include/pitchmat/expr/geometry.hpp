#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/layout.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/expr/typing.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// Which way `flip` mirrors.
enum class Flip : std::uint8_t {
  horizontal,  ///< Left and right change places.
  vertical,    ///< Top and bottom change places.
  both,
};

/// What `pad` puts outside an image, shown for the row `abcd`.
enum class Border : std::uint8_t {
  constant,     ///< `vvv|abcd|vvv`, for a value v.
  replicate,    ///< `aaa|abcd|ddd`
  reflect,      ///< `cba|abcd|dcb`
  reflect_101,  ///< `dcb|abcd|cba`
  wrap,         ///< `bcd|abcd|abc`
};

/// How far `rotate` turns.
enum class Rotation : std::uint8_t { clockwise_90, half_turn, counterclockwise_90 };

/// How a resize or a warp finds a value between pixels.
enum class Interpolation : std::uint8_t {
  nearest,
  linear,
  cubic,    ///< 4x4 pixels, with the coefficient -0.75.
  area,     ///< The mean of what the new pixel covers. In a warp it is `linear`.
  lanczos,  ///< 8x8 pixels.
};

namespace detail {

/// A base for nodes that read their operand at other coordinates than those being written.
template <class Node>
struct RemapNode {
  static constexpr int channels = Node::channels;
  static constexpr bool sized = true;
  static constexpr bool wide = Node::wide;
  static constexpr bool by_pixel = true;

  template <class Real>
  using Value = ValueOf<Node, Real>;

  template <class Real>
  static constexpr Bounds bounds() {
    return Node::template bounds<Real>();
  }

  static constexpr bool has_numbers = Node::has_numbers;
  static constexpr Bounds nominal = Node::nominal;

  [[nodiscard]] Bounds actual() const { return node.actual(); }

  /// Checks the operand at once, since its size decides what the parameters mean.
  RemapNode(const char* operation, Node operand) : node(std::move(operand)) {
    const OperandInfo own = operand_info(operation, node);
    from = own.size;
    to = own.size;
    device = own.device;
  }

  void validate(OperandInfo& info) const {
    info.add_size(to);
    info.add_device(device);
  }

  Node node;
  Size from;
  Size to;
  int device;
};

template <class Node>
struct Flipped : RemapNode<Node> {
  Flipped(const Node& operand, Flip how) : RemapNode<Node>("flip", operand), flip(how) {}

  Flip flip;
};

template <class Node>
struct Transposed : RemapNode<Node> {
  explicit Transposed(const Node& operand) : RemapNode<Node>("transpose", operand) {
    this->to = {this->from.height, this->from.width};
  }
};

template <class Node>
struct Rotated : RemapNode<Node> {
  Rotated(const Node& operand, Rotation how) : RemapNode<Node>("rotate", operand), rotation(how) {
    if (how != Rotation::half_turn) {
      this->to = {this->from.height, this->from.width};
    }
  }

  Rotation rotation;
};

template <class Node>
struct Cropped : RemapNode<Node> {
  Cropped(const Node& operand, Rect region)
      : RemapNode<Node>("crop", operand), origin(region.origin()) {
    check_region(region, this->from, "crop");
    this->to = region.size();
  }

  Point origin;
};

/// A border's value, limited to what an integer node can take.
template <class Node>
Scalar<Node::channels> limited_to_range(Scalar<Node::channels> value) {
  if constexpr (std::is_integral_v<ValueOf<Node, float>>) {
    constexpr Bounds limits = hull(Node::template bounds<float>(), Node::nominal);
    for (double& each : value.values) {
      each =
          least(greatest(each, static_cast<double>(limits.low)), static_cast<double>(limits.high));
    }
  }
  return value;
}

template <class Node>
struct Padded : RemapNode<Node> {
  Padded(Node operand, Margins sides, Border kind, const Scalar<Node::channels>& outside)
      : RemapNode<Node>("pad", std::move(operand)),
        margins(sides),
        border(kind),
        value(limited_to_range<Node>(outside)) {
    this->to = {padded_length(this->from.width, sides.left, sides.right),
                padded_length(this->from.height, sides.top, sides.bottom)};
    if (this->from.empty() && !this->to.empty() && kind != Border::constant) {
      throw_invalid_argument("pad", "an empty image has no pixels to repeat");
    }
  }

  template <class Real>
  static constexpr Bounds bounds() {
    return std::is_integral_v<ValueOf<Node, Real>>
               ? hull(Node::template bounds<Real>(), Node::nominal)
               : Bounds{0, 0};
  }

  [[nodiscard]] Bounds actual() const {
    return hull(
        this->node.actual(),
        Constant<std::int64_t, Node::channels>{{}, saturate_cast<std::int64_t>(value)}.actual());
  }

  Margins margins;
  Border border;
  Scalar<Node::channels> value;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
