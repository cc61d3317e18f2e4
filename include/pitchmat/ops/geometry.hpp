#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/engine/geometry.hpp"
#include "pitchmat/engine/transpose.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/geometry.hpp"
#include "pitchmat/ops/evaluate.hpp"
#include "pitchmat/ops/resize.hpp"

// These take any expression, and can stand anywhere in one. A bad size throws InvalidArgument as
// soon as the expression is made.

PITCHMAT_BEGIN_NAMESPACE

/// The mirror image.
template <class X, detail::RequireOperands<X> = 0>
auto flip(const X& x, Flip how) {
  detail::checked_enum("flip", "direction", how, Flip::both);
  return Expression<detail::Flipped<detail::NodeOf<X>>>{{detail::node_of(x), how}};
}

/// Stores `flip(x, how)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void flip(const X& x, D&& to, Flip how, const Stream& stream = Stream::synchronous()) {
  detail::map("flip", flip(x, how), std::forward<D>(to), stream);
}

/// Rows become columns.
template <class X, detail::RequireOperands<X> = 0>
auto transpose(const X& x) {
  using Node = detail::Transposed<detail::NodeOf<X>>;
  return Expression<Node>{Node(detail::node_of(x))};
}

/// Stores `transpose(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void transpose(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  if constexpr (detail::are_alike_matrices<X, D>()) {
    detail::map<detail::LaunchTranspose<sizeof(typename X::Element), X::channels>>(
        "transpose", transpose(x), std::forward<D>(to), stream);
  } else {
    detail::map("transpose", transpose(x), std::forward<D>(to), stream);
  }
}

/// The image turned by a quarter or a half, exactly.
template <class X, detail::RequireOperands<X> = 0>
auto rotate(const X& x, Rotation how) {
  detail::checked_enum("rotate", "rotation", how, Rotation::counterclockwise_90);
  return Expression<detail::Rotated<detail::NodeOf<X>>>{{detail::node_of(x), how}};
}

/// Stores `rotate(x, how)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void rotate(const X& x, D&& to, Rotation how, const Stream& stream = Stream::synchronous()) {
  if constexpr (detail::are_alike_matrices<X, D>()) {
    detail::map<detail::LaunchTranspose<sizeof(typename X::Element), X::channels>>(
        "rotate", rotate(x, how), std::forward<D>(to), stream);
  } else {
    detail::map("rotate", rotate(x, how), std::forward<D>(to), stream);
  }
}

/// A part of any expression, of which nothing else is computed. It has to lie inside. To the steps
/// after it, it is a whole image.
template <class X, detail::RequireOperands<X> = 0>
auto crop(const X& x, Rect region) {
  return Expression<detail::Cropped<detail::NodeOf<X>>>{{detail::node_of(x), region}};
}

/// Stores `crop(x, region)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void crop(const X& x, D&& to, Rect region, const Stream& stream = Stream::synchronous()) {
  detail::map("crop", crop(x, region), std::forward<D>(to), stream);
}

/// The image with margins round it, which may be wider than it is. A region's parent is never read.
/// `value` is for `Border::constant`, and is saturated to what the image can hold.
template <class X, detail::RequireOperands<X> = 0>
auto pad(const X& x, Margins margins, Border border, const detail::ScalarLike<X>& value = {}) {
  detail::checked_enum("pad", "border mode", border, Border::wrap);
  return Expression<detail::Padded<detail::NodeOf<X>>>{
      {detail::node_of(x), margins, border, value}};
}

/// The same for a temporary expression, whose matrices it takes over.
template <class Node>
auto pad(Expression<Node>&& x, Margins margins, Border border,
         const detail::ScalarLike<Expression<Node>>& value = {}) {
  detail::checked_enum("pad", "border mode", border, Border::wrap);
  return Expression<detail::Padded<Node>>{{std::move(x).node, margins, border, value}};
}

/// Stores `pad(x, margins, border, value)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void pad(const X& x, D&& to, Margins margins, Border border, const detail::ScalarLike<X>& value,
         const Stream& stream = Stream::synchronous()) {
  detail::map("pad", pad(x, margins, border, value), std::forward<D>(to), stream);
}

/// Stores `pad(x, margins, border)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void pad(const X& x, D&& to, Margins margins, Border border,
         const Stream& stream = Stream::synchronous()) {
  pad(x, std::forward<D>(to), margins, border, detail::ScalarLike<X>(), stream);
}

PITCHMAT_END_NAMESPACE
