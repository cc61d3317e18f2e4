#pragma once

#include <type_traits>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/memory/peer_copy.hpp"
#include "pitchmat/memory/transfer.hpp"
#include "pitchmat/ops/evaluate.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

template <class M>
constexpr bool is_on_host() {
  if constexpr (is_matrix<M>) {
    return Bare<M>::space == Space::host;
  } else {
    return false;
  }
}

}  // namespace detail

/// Copies pixels bit for bit between matrices of one type. With host memory at either end it is an
/// `upload` or a `download`, and blocks as they do. Two `Mat`s may be on two devices, with a stream
/// of either.
template <class From, class D, detail::Require<detail::is_matrix<From>> = 0,
          detail::RequireDestination<D> = 0>
void copy(const From& from, D&& to, const Stream& stream = Stream::synchronous()) {
  if constexpr (detail::is_matrix<D> && (detail::is_on_host<From>() || detail::is_on_host<D>())) {
    detail::transfer("copy", from, std::forward<D>(to), stream);
  } else {
    static_assert(std::is_same_v<typename From::Element, detail::ElementOf<D>>,
                  "pitchmat: copy needs the same depth at both ends; use convert");
    if (!detail::copy_if_on_two_devices(from, to, stream)) {
      detail::map("copy", from, std::forward<D>(to), stream);
    }
  }
}

namespace detail {

template <class T, int C>
struct CloneFromOpsCopyHpp {
  static void run(const Mat<T, C>& from, const Mat<T, C>& to, const Stream& stream) {
    map("clone", from, to, stream);
  }
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
