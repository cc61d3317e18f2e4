#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/math.hpp"
#include "pitchmat/ops/evaluate.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// The square root, correctly rounded.
template <class X, detail::RequireOperands<X> = 0>
auto sqrt(const X& x) {
  return detail::step(detail::Sqrt{}, x);
}

/// Stores `sqrt(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void sqrt(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("sqrt", sqrt(x), std::forward<D>(to), stream);
}

/// e to the power of `x`, within 2 ulps.
template <class X, detail::RequireOperands<X> = 0>
auto exp(const X& x) {
  return detail::step(detail::Exp{}, x);
}

/// Stores `exp(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void exp(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("exp", exp(x), std::forward<D>(to), stream);
}

/// The natural logarithm, within 1 ulp.
template <class X, detail::RequireOperands<X> = 0>
auto log(const X& x) {
  return detail::step(detail::Log{}, x);
}

/// Stores `log(x)`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void log(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("log", log(x), std::forward<D>(to), stream);
}

/// `a` to the power of `b`, within 4 ulps. A negative `a` needs a whole `b`, or gives NaN.
template <class A, class B = detail::ScalarLike<A>, detail::RequireOperands<A, B> = 0>
auto pow(const A& a, const B& b) {
  return detail::step(detail::Pow{}, a, b);
}

/// Stores `pow(a, b)`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void pow(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("pow", pow(a, b), std::forward<D>(to), stream);
}

PITCHMAT_END_NAMESPACE
