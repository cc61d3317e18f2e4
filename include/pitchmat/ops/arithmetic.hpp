#pragma once

#include <type_traits>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/expr/arithmetic.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/ops/evaluate.hpp"

// An operand is a matrix, a view, an expression, a number, or a value for each channel. Operators,
// and the functions that take no destination, return expressions.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The unrounded quotient; x / 0 is 0 unless an image holds floats.
template <class A, class B>
using Quotient = std::conditional_t<(is_constant<A> || is_integer_valued<A>) &&
                                        (is_constant<B> || is_integer_valued<B>),
                                    DivideOrZero, Divide>;

}  // namespace detail

/// The sum.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator+(const A& a, const B& b) {
  return detail::step(detail::Add{}, a, b);
}

template <class Node, class B, detail::Require<detail::is_constant<B>> = 0>
auto operator+(Expression<Node>&& a, const B& b) {
  return detail::step_after(detail::Add{}, std::move(a), b);
}

/// The difference.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator-(const A& a, const B& b) {
  return detail::step(detail::Subtract{}, a, b);
}

template <class Node, class B, detail::Require<detail::is_constant<B>> = 0>
auto operator-(Expression<Node>&& a, const B& b) {
  return detail::step_after(detail::Subtract{}, std::move(a), b);
}

/// The negative.
template <class X, detail::RequireOperands<X> = 0>
auto operator-(const X& x) {
  return detail::step(detail::Negate{}, x);
}

/// The product, element by element.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator*(const A& a, const B& b) {
  return detail::step(detail::Multiply{}, a, b);
}

template <class Node, class B, detail::Require<detail::is_constant<B>> = 0>
auto operator*(Expression<Node>&& a, const B& b) {
  return detail::step_after(detail::Multiply{}, std::move(a), b);
}

/// The quotient. Between two integer images it is the nearest integer. With a number on either side
/// it is scaling, so `a / 255` keeps its fraction. Unless an image holds floats, x / 0 is 0.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator/(const A& a, const B& b) {
  using detail::is_constant;
  using detail::is_integer_valued;
  constexpr bool cannot_overflow =
      detail::within(detail::NodeOf<A>::template bounds<float>(), detail::up_to_power_of_two(32)) ||
      (std::is_integral_v<B> && sizeof(B) <= 4);
  if constexpr (is_integer_valued<A> && detail::is_number<B> && cannot_overflow) {
    return detail::step(detail::DivideByNumber(saturate_cast<double>(b)), a);
  } else if constexpr (is_integer_valued<A> && is_integer_valued<B> && !is_constant<A> &&
                       !is_constant<B>) {
    return detail::step(detail::RoundedQuotient{}, a, b);
  } else {
    return detail::step(detail::Quotient<A, B>{}, a, b);
  }
}

/// Stores `a + b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void add(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("add", detail::as_real(a) + detail::as_real(b), std::forward<D>(to), stream);
}

/// Stores `a - b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void subtract(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("subtract", detail::as_real(a) - detail::as_real(b), std::forward<D>(to), stream);
}

/// Stores `a * b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void multiply(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("multiply", detail::as_real(a) * detail::as_real(b), std::forward<D>(to), stream);
}

/// Stores `a * b * scale`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void multiply(const A& a, const B& b, D&& to, double scale,
              const Stream& stream = Stream::synchronous()) {
  detail::map("multiply", detail::step(detail::InReal<detail::Multiply>{}, a, b) * scale,
              std::forward<D>(to), stream);
}

/// Stores the quotient, rounded only if the destination holds integers.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void divide(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("divide", detail::step(detail::Quotient<A, B>{}, a, b), std::forward<D>(to), stream);
}

/// Stores the quotient of `a * scale` and `b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void divide(const A& a, const B& b, D&& to, double scale,
            const Stream& stream = Stream::synchronous()) {
  detail::map("divide",
              detail::step(detail::Quotient<A, B>{}, detail::step(detail::Multiply{}, a, scale), b),
              std::forward<D>(to), stream);
}

/// The absolute value.
template <class X, detail::RequireOperands<X> = 0>
auto abs(const X& x) {
  return detail::step(detail::Abs{}, x);
}

/// Stores `abs(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void abs(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("abs", abs(x), std::forward<D>(to), stream);
}

/// `abs(a - b)`.
template <class A, class B = detail::ScalarLike<A>, detail::RequireOperands<A, B> = 0>
auto absdiff(const A& a, const B& b) {
  return abs(a - b);
}

/// Stores `absdiff(a, b)`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void absdiff(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("absdiff", absdiff(detail::as_real(a), detail::as_real(b)), std::forward<D>(to),
              stream);
}

/// `x * x`, reading `x` once.
template <class X, detail::RequireOperands<X> = 0>
auto square(const X& x) {
  return detail::step(detail::Square{}, x);
}

/// Stores `square(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void square(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("square", square(x), std::forward<D>(to), stream);
}

/// The lesser; `a` if either is NaN.
template <class A, class B = detail::ScalarLike<A>, detail::RequireOperands<A, B> = 0>
auto(min)(const A& a, const B& b) {
  return detail::step(detail::Min{}, a, b);
}

/// Stores `min(a, b)`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void(min)(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("min", (pitchmat::min)(a, b), std::forward<D>(to), stream);
}

/// The greater; `a` if either is NaN.
template <class A, class B = detail::ScalarLike<A>, detail::RequireOperands<A, B> = 0>
auto(max)(const A& a, const B& b) {
  return detail::step(detail::Max{}, a, b);
}

/// Stores `max(a, b)`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void(max)(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("max", (pitchmat::max)(a, b), std::forward<D>(to), stream);
}

/// `min(max(x, low), high)`.
template <class X, class Low = detail::ScalarLike<X>, class High = detail::ScalarLike<X>,
          detail::RequireOperands<X, Low, High> = 0>
auto clamp(const X& x, const Low& low, const High& high) {
  return detail::step(detail::Min{}, detail::step(detail::Max{}, x, low), high);
}

/// Stores `clamp(x, low, high)`.
template <class D, class X, class Low = detail::ScalarFor<D>, class High = detail::ScalarFor<D>,
          detail::RequireOperands<X, Low, High> = 0, detail::RequireDestination<D> = 0>
void clamp(const X& x, const Low& low, const High& high, D&& to,
           const Stream& stream = Stream::synchronous()) {
  detail::map("clamp", pitchmat::clamp(x, low, high), std::forward<D>(to), stream);
}

/// `a * alpha + b * beta + shift`.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto add_weighted(const A& a, const B& b, double alpha, double beta, double shift = 0) {
  return detail::step(detail::Multiply{}, a, alpha) + detail::step(detail::Multiply{}, b, beta) +
         shift;
}

/// Stores `add_weighted(a, b, alpha, beta, shift)`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void add_weighted(const A& a, const B& b, D&& to, double alpha, double beta, double shift = 0,
                  const Stream& stream = Stream::synchronous()) {
  detail::map("add_weighted", add_weighted(a, b, alpha, beta, shift), std::forward<D>(to), stream);
}

/// Stores `add_weighted(a, b, alpha, beta)`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void add_weighted(const A& a, const B& b, D&& to, double alpha, double beta, const Stream& stream) {
  add_weighted(a, b, std::forward<D>(to), alpha, beta, 0, stream);
}

PITCHMAT_END_NAMESPACE
