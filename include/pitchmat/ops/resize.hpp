#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/engine/sample/launch.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/sampling.hpp"
#include "pitchmat/ops/evaluate.hpp"

// These take any expression, and can stand anywhere in one. Their values are floats, not rounded
// until they are stored. A bad size throws InvalidArgument as soon as the expression is made.

PITCHMAT_BEGIN_NAMESPACE

/// The image at another size, with OpenCV's CPU pixel centres.
template <class X, detail::RequireOperands<X> = 0>
auto resize(const X& x, Size size, Interpolation interpolation = Interpolation::linear) {
  detail::checked_enum("resize", "interpolation", interpolation, Interpolation::lanczos);
  return Expression<detail::Resized<detail::NodeOf<X>>>{{detail::node_of(x), size, interpolation}};
}

/// The same for a temporary expression, whose matrices it takes over.
template <class Node>
auto resize(Expression<Node>&& x, Size size, Interpolation interpolation = Interpolation::linear) {
  detail::checked_enum("resize", "interpolation", interpolation, Interpolation::lanczos);
  return Expression<detail::Resized<Node>>{{std::move(x).node, size, interpolation}};
}

/// Stores `resize(x, size, interpolation)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void resize(const X& x, D&& to, Size size, Interpolation interpolation = Interpolation::linear,
            const Stream& stream = Stream::synchronous()) {
  detail::map("resize", resize(x, size, interpolation), std::forward<D>(to), stream);
}

/// Stores `resize(x, size)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void resize(const X& x, D&& to, Size size, const Stream& stream) {
  resize(x, std::forward<D>(to), size, Interpolation::linear, stream);
}

/// The image enlarged by these factors, or shrunk by factors below 1. Its size is rounded to whole
/// pixels, but it is sampled at exactly that scale.
template <class X, detail::RequireOperands<X> = 0>
auto resize_by(const X& x, double across, double down,
               Interpolation interpolation = Interpolation::linear) {
  detail::checked_enum("resize_by", "interpolation", interpolation, Interpolation::lanczos);
  return Expression<detail::Resized<detail::NodeOf<X>>>{
      {detail::node_of(x), detail::Factors{across, down}, interpolation}};
}

/// Stores `resize_by(x, across, down, interpolation)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void resize_by(const X& x, D&& to, double across, double down,
               Interpolation interpolation = Interpolation::linear,
               const Stream& stream = Stream::synchronous()) {
  detail::map("resize_by", resize_by(x, across, down, interpolation), std::forward<D>(to), stream);
}

/// Stores `resize_by(x, across, down)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void resize_by(const X& x, D&& to, double across, double down, const Stream& stream) {
  resize_by(x, std::forward<D>(to), across, down, Interpolation::linear, stream);
}

/// Every other pixel of a 5x5 Gaussian blur, as `cv::pyrDown` gives. An odd side is rounded up.
template <class X, detail::RequireOperands<X> = 0>
auto pyramid_down(const X& x) {
  using Node = detail::PyramidLevel<false, detail::NodeOf<X>>;
  return Expression<Node>{Node(detail::node_of(x))};
}

/// Stores `pyramid_down(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void pyramid_down(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("pyramid_down", pyramid_down(x), std::forward<D>(to), stream);
}

/// The image at twice its size, smoothed with the same Gaussian, as `cv::pyrUp` gives.
template <class X, detail::RequireOperands<X> = 0>
auto pyramid_up(const X& x) {
  using Node = detail::PyramidLevel<true, detail::NodeOf<X>>;
  return Expression<Node>{Node(detail::node_of(x))};
}

/// Stores `pyramid_up(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void pyramid_up(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("pyramid_up", pyramid_up(x), std::forward<D>(to), stream);
}

PITCHMAT_END_NAMESPACE
