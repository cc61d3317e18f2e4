#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "pitchmat/backend/host/queues.hpp"
#include "pitchmat/backend/host/stream.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

inline void send_arguments(const void* from, std::size_t bytes, void* to, NativeStream stream) {
  refuse_to_record(stream, "launch");
  const auto* first = static_cast<const char*>(from);
  submit_kernel(stream, [to, copy = std::vector<char>(first, first + bytes)] {
    std::memcpy(to, copy.data(), copy.size());
  });
}

template <int Threads, class Body>
void launch(const Body& body, std::uint32_t blocks, int /*device*/, NativeStream stream) {
  submit_kernel(stream, [body, blocks] {
    for (std::uint32_t block = 0; block < blocks; ++block) {
      for (std::uint32_t thread = 0; thread < Threads; ++thread) {
        body(block, thread);
      }
    }
  });
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
