// The error functions, for the tests that stand in for the CUDA runtime.

#include <cuda_runtime_api.h>

cudaError_t cudaGetLastError() {
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t /*error*/) {
  return "the driver refused the call";
}

const char* cudaGetErrorName(cudaError_t /*error*/) {
  return "simulated";
}
