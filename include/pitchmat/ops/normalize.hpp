#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/engine/reduce/relay.hpp"
#include "pitchmat/engine/reduce/reports.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/norm.hpp"
#include "pitchmat/ops/where.hpp"
#include "pitchmat/runtime/stream.hpp"

// Each measures all channels together, then stores a scaled copy as an element-wise operation does:
// two launches, with no wait between. `where` limits the pixels measured, and `masked` those
// written.

PITCHMAT_BEGIN_NAMESPACE

/// Scales `x` so that its norm is `length`. If its norm is 0, so is the result.
template <class X, class D, detail::RequireReducible<X> = 0, detail::RequireDestination<D> = 0>
void normalize(const X& x, D&& to, Norm kind, double length,
               const Stream& stream = Stream::synchronous()) {
  const auto& selection = detail::selection_of(x);
  const auto measure = [&](Size size, const detail::Results& results, const detail::Call& call) {
    detail::with_norm<detail::InputOf<X>>("normalize", kind, [&](auto report) {
      detail::queue_reduction<detail::ReducerOf<decltype(report)>>(selection, size, report, results,
                                                                   call);
    });
  };
  const auto scale = [&](const auto& image, const double* found) {
    return detail::step(detail::DivideOrZero{}, image, detail::relayed(found)) * length;
  };
  detail::reduce_then_map("normalize", selection, std::forward<D>(to), stream, measure, scale);
}

/// Scales `x` so that its norm is 1.
template <class X, class D, detail::RequireReducible<X> = 0, detail::RequireDestination<D> = 0>
void normalize(const X& x, D&& to, Norm kind, const Stream& stream = Stream::synchronous()) {
  normalize(x, std::forward<D>(to), kind, 1.0, stream);
}

/// Scales and shifts `x` so that its minimum becomes `low` and its maximum `high`. If those two are
/// equal, the result is `low`.
template <class X, class D, detail::RequireReducible<X> = 0, detail::RequireDestination<D> = 0>
void normalize_range(const X& x, D&& to, double low, double high,
                     const Stream& stream = Stream::synchronous()) {
  using Reducer = detail::Extremes<detail::InputOf<X>>;
  const auto& selection = detail::selection_of(x);
  const auto measure = [&](Size size, const detail::Results& results, const detail::Call& call) {
    detail::queue_reduction<Reducer>(selection, size, detail::SpanReport<Reducer>{true}, results,
                                     call);
  };
  // Dividing, not multiplying by a reciprocal, takes the maximum to exactly 1.
  const auto stretch = [&](const auto& image, const double* found) {
    const auto from = detail::relayed(found);
    const auto width = detail::relayed(found + 1) - from;
    return (detail::step(detail::DivideOrZero{}, image - from, width) * (high - low)) + low;
  };
  detail::reduce_then_map("normalize_range", selection, std::forward<D>(to), stream, measure,
                          stretch);
}

PITCHMAT_END_NAMESPACE
