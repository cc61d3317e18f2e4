#include "peers/npp_call.hpp"

#include <cuda_runtime_api.h>

#include "harness/driver.hpp"

namespace bench::npp_peer {
namespace {

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  driver::check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

NppStreamContext context_of_device(int device) {
  NppStreamContext context{};
  context.nCudaDeviceId = device;
  context.nMultiProcessorCount = attribute(cudaDevAttrMultiProcessorCount, device);
  context.nMaxThreadsPerMultiProcessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device);
  context.nMaxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock, device);
  context.nSharedMemPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlock, device);
  context.nCudaDevAttrComputeCapabilityMajor = attribute(cudaDevAttrComputeCapabilityMajor, device);
  context.nCudaDevAttrComputeCapabilityMinor = attribute(cudaDevAttrComputeCapabilityMinor, device);
  return context;
}

}  // namespace

NppStreamContext context_of(const pm::Stream& stream) {
  static const NppStreamContext shared = context_of_device(pm::Device::current().index());
  NppStreamContext context = shared;
  context.hStream = stream.get();
  context.nStreamFlags =
      stream.flags() == pm::StreamFlags::blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  return context;
}

NppStreamContext ordered_context_of(const pm::Stream& stream) {
  NppStreamContext context = context_of(stream);
  context.nStreamFlags = cudaStreamNonBlocking;
  return context;
}

}  // namespace bench::npp_peer
