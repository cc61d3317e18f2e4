#pragma once

#include <cstdint>

#include "pitchmat/backend/host/queue.hpp"
#include "pitchmat/backend/host/stream.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

template <int Threads, class Body>
void launch(const Body& body, std::uint32_t blocks, int /*device*/, NativeStream stream) {
  submit(stream, [body, blocks] {
    for (std::uint32_t block = 0; block < blocks; ++block) {
      for (std::uint32_t thread = 0; thread < Threads; ++thread) {
        body(block, thread);
      }
    }
  });
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
