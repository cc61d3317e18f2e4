#pragma once

#include <cstddef>
#include <stdexcept>

#include "harness/case.hpp"

// Copies that go straight to the driver: the limit, the peers' transfers, and the harness's own,
// which must not depend on the code under test.

namespace bench::driver {

#ifndef PITCHMAT_HOST_BACKEND
inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}
#endif

/// Queues a flat `cudaMemcpyAsync`.
void copy(const void* from, Memory from_memory, void* to, Memory to_memory, std::size_t bytes,
          const pm::Stream& stream);

/// A call that copies one image to another: flat if both are continuous and neither is in ordinary
/// memory, else `cudaMemcpy2DAsync`.
Call bind_copy(const Image& from, const Image& to, const pm::Stream& stream);

/// Clears the last error, and returns whether the device can still run work.
bool recover(const pm::Stream& stream);

}  // namespace bench::driver
