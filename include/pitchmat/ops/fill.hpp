#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/ops/evaluate.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// Sets every pixel to a value, `{1, 2, 3}` or one number for all channels, saturated to the
/// destination's depth.
template <class D, detail::RequireDestination<D> = 0>
void fill(const detail::ScalarFor<D>& value, D&& to, const Stream& stream = Stream::synchronous()) {
  const auto pixel = detail::constant(saturate_cast<detail::ElementOf<D>>(value));
  detail::map("fill", pixel, std::forward<D>(to), stream);
}

namespace detail {

template <class T, int C>
struct FillFromOpsFillHpp {
  static void run(const Scalar<C>& value, const Mat<T, C>& to, const Stream& stream) {
    fill(value, to, stream);
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
