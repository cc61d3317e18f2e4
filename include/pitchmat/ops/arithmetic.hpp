#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/expr/arithmetic.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/ops/evaluate.hpp"

// Either operand may be a matrix, an expression, a number or a value for each channel. Without a
// destination, each of these returns an expression.

PITCHMAT_BEGIN_NAMESPACE

/// `a + b`.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator+(const A& a, const B& b) {
  return detail::step(detail::Add{}, a, b);
}

/// `a - b`.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator-(const A& a, const B& b) {
  return detail::step(detail::Subtract{}, a, b);
}

/// `a * b`, element by element.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator*(const A& a, const B& b) {
  return detail::step(detail::Multiply{}, a, b);
}

/// `a / b`. Between two integer images it is the nearest integer. With a number on either side it
/// is scaling, so `a / 255` keeps its fraction. Without a float image, x / 0 is 0.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator/(const A& a, const B& b) {
  using detail::is_constant;
  using detail::is_integer_valued;
  if constexpr (!(is_constant<A> || is_integer_valued<A>) ||
                !(is_constant<B> || is_integer_valued<B>)) {
    return detail::step(detail::Divide{}, a, b);
  } else if constexpr (is_constant<A> || is_constant<B>) {
    return detail::step(detail::DivideOrZero{}, a, b);
  } else {
    return detail::step(detail::RoundedQuotient{}, a, b);
  }
}

/// `a + b`, saturated to the destination's depth.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void add(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("add", detail::as_real(a) + detail::as_real(b), std::forward<D>(to), stream);
}

PITCHMAT_END_NAMESPACE
