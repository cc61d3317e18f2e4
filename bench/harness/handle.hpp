#pragma once

#include <type_traits>

#include "harness/image.hpp"
#include "pitchmat/memory/mat.hpp"

namespace bench {

template <class M>
inline constexpr bool is_host_view =
    std::is_same_v<M, pm::HostView<typename M::Element, M::channels>>;

/// An image as a `Mat`, `PinnedMat` or `HostView`. A matrix has met the stream already, as it has
/// in a program past its first frame.
template <class M>
M handle(const Image& image, [[maybe_unused]] const pm::Stream& stream) {
  M matrix(image.as<typename M::Element>(), image.size, image.pitch);
  if constexpr (!is_host_view<M>) {
    static_cast<void>(matrix.view(stream));
  }
  return matrix;
}

}  // namespace bench
