#pragma once

#include "pitchmat/core/config.hpp"
#include "pitchmat/engine/destination.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/selection.hpp"

// What holds for every reduction: its source is a matrix, a view, an expression, or `where` of one.
// The form that returns a value blocks until its stream has finished, and waits for no other. The
// form with a destination writes a matrix in device or pinned memory, asynchronously if it is given
// a stream; an empty Mat or PinnedMat is allocated. A wrong size throws InvalidArgument and changes
// nothing. The same call on the same data gives the same bits on every run.

PITCHMAT_BEGIN_NAMESPACE

/// As the source of a reduction: only the pixels of `x` where the mask is not zero. The mask is a
/// u8 matrix or an integer expression, with one channel, or as many as `x`.
template <class X, class Mask, detail::Require<detail::is_image<X> && detail::is_image<Mask>> = 0>
Selection<detail::NodeOf<X>, detail::NodeOf<Mask>> where(const X& x, const Mask& mask) {
  detail::check_mask<Mask, X::channels>();
  return {detail::node_of(x), detail::node_of(mask)};
}

PITCHMAT_END_NAMESPACE
