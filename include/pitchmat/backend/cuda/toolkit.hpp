#pragma once

#include <cuda_runtime_api.h>

#include "pitchmat/backend/cuda/check.hpp"
#include "pitchmat/core/config.hpp"

// Every test of the toolkit's version is in this file.

static_assert(CUDART_VERSION >= 12000, "pitchmat: CUDA 12 or later is needed");

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

/// Before CUDA 12.8 a stream cannot be asked, and is taken to be on the current device.
inline int device_of_stream([[maybe_unused]] cudaStream_t stream) {
  int device = 0;
#if CUDART_VERSION >= 12080
  // The query is refused during capture, when the current device is the only sensible one.
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &capture), "borrow stream");
  if (capture == cudaStreamCaptureStatusNone) {
    check(cudaStreamGetDevice(stream, &device), "borrow stream");
    return device;
  }
#endif
  check(cudaGetDevice(&device), "borrow stream");
  return device;
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
