#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/math.hpp"
#include "pitchmat/ops/evaluate.hpp"

PITCHMAT_BEGIN_NAMESPACE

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

PITCHMAT_END_NAMESPACE
