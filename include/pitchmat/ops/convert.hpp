#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/evaluate.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// Converts to the destination's depth, as `saturate_cast` does.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void convert(const X& from, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("convert", from, std::forward<D>(to), stream);
}

/// Converts `from * scale + shift`. Each is one number, or `{1, 2, 3}` for each channel.
template <class X, class D, class Scale = detail::ScalarFor<D>, class Shift = detail::ScalarFor<D>,
          detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0,
          detail::Require<detail::is_constant<Scale> && detail::is_constant<Shift>> = 0>
void convert(const X& from, D&& to, const Scale& scale, const Shift& shift,
             const Stream& stream = Stream::synchronous()) {
  detail::map("convert", (from * Scalar(scale)) + Scalar(shift), std::forward<D>(to), stream);
}

/// Converts `from * scale`.
template <class X, class D, class Scale = detail::ScalarFor<D>, detail::RequireOperands<X> = 0,
          detail::RequireDestination<D> = 0, detail::Require<detail::is_constant<Scale>> = 0>
void convert(const X& from, D&& to, const Scale& scale,
             const Stream& stream = Stream::synchronous()) {
  // Adding -0.0 changes no number, not even -0.0, so one kernel serves both forms.
  convert(from, std::forward<D>(to), scale, -0.0, stream);
}

PITCHMAT_END_NAMESPACE
