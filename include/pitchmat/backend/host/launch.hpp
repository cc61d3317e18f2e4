#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "pitchmat/backend/host/memory.hpp"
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

template <int Threads, class Body>
void launch_in_two_steps(const Body& body, std::uint32_t blocks, int device, NativeStream stream) {
  const auto run = [body](std::uint32_t block, std::uint32_t /*thread*/) {
    typename Body::Shared shared;
    std::memset(&shared, dirty_byte, sizeof(shared));
    for (std::uint32_t thread = 0; thread < Threads; ++thread) {
      body.gather(block, thread, shared);
    }
    for (std::uint32_t thread = 0; thread < Threads; ++thread) {
      body.scatter(block, thread, shared);
    }
  };
  launch<1>(run, blocks, device, stream);
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
