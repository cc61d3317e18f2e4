// Which device a borrowed stream is taken to be on, under the driver whose version is the argument.
// This file stands in for the CUDA runtime, so it needs no GPU.

#include <cuda_runtime_api.h>

#include <cstdio>
#include <exception>
#include <string>

#include "pitchmat/backend/cuda/toolkit.hpp"

namespace {

constexpr int first_version_with_query = 12080;
constexpr int current_device = 1;
constexpr int stream_device = 2;

struct Driver {
  int version = 0;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
};

Driver& driver() {
  static Driver state;
  return state;
}

bool borrowed_stream_is_on(int expected) {
  const int found = pitchmat::detail::backend::device_of_stream(cudaStreamPerThread);
  std::printf("device %d, expected %d\n", found, expected);
  return found == expected;
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
  *version = driver().version;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  *status = driver().capture;
  return cudaSuccess;
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t /*stream*/, int* device) {
  if (driver().version < first_version_with_query) {
    return cudaErrorCallRequiresNewerDriver;
  }
  if (driver().capture != cudaStreamCaptureStatusNone) {
    return cudaErrorStreamCaptureUnsupported;
  }
  *device = stream_device;
  return cudaSuccess;
}
#endif

int main(int count, char** arguments) try {
  if (count != 2) {
    std::puts("usage: stream_device DRIVER_VERSION");
    return 2;
  }
  driver().version = std::stoi(arguments[1]);
  const bool can_ask =
      CUDART_VERSION >= first_version_with_query && driver().version >= first_version_with_query;
  const bool outside_capture = borrowed_stream_is_on(can_ask ? stream_device : current_device);
  driver().capture = cudaStreamCaptureStatusActive;
  return borrowed_stream_is_on(current_device) && outside_capture ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
