#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/engine/destination.hpp"
#include "pitchmat/engine/map.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/runtime/stream.hpp"

// What holds for every operation: sources come first, then the destination, any parameters, and the
// stream. It is asynchronous on that stream; without one it has finished when it returns. An empty
// Mat as the destination is allocated. Any other wrong size throws InvalidArgument and changes
// nothing. Sources may overlap the destination, and are read as they were before the call.

PITCHMAT_BEGIN_NAMESPACE

/// Computes an expression in one launch, and saturates it to the destination's depth.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void evaluate(const X& expression, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("evaluate", expression, std::forward<D>(to), stream);
}

PITCHMAT_END_NAMESPACE
