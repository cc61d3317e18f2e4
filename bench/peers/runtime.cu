#include <cuda_runtime.h>

#include <cstdint>
#include <limits>

#include "harness/driver.hpp"
#include "harness/taking.hpp"
#include "peers/peers.hpp"

// What the CUDA runtime itself charges for a buffer and for a launch.

namespace bench {
namespace {

using driver::check;
using Kind = Contender::Kind;

__global__ void empty_kernel() {}

Binder empty_launch(bool dependent) {
  return [dependent](const Images& /*images*/, const pm::Stream& stream) -> Call {
    return [dependent, handle = stream.get()] {
      cudaLaunchAttribute attribute{};
      attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attribute.val.programmaticStreamSerializationAllowed = 1;
      const cudaLaunchConfig_t config{dim3(1), dim3(32),   0,
                                      handle,  &attribute, dependent ? 1U : 0U};
      check(cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(empty_kernel), nullptr));
    };
  };
}

/// Otherwise the pool gives its memory back at the end of each round.
void keep_pool_memory(const pm::Stream& stream) {
  cudaMemPool_t pool = nullptr;
  auto threshold = std::numeric_limits<std::uint64_t>::max();
  check(cudaDeviceGetDefaultMemPool(&pool, stream.device().index()));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

Call bind_malloc_async(const Images& images, const pm::Stream& stream) {
  keep_pool_memory(stream);
  const auto take = [handle = stream.get()](const pm::Stream& /*stream*/, auto use) {
    void* buffer = nullptr;
    check(cudaMallocAsync(&buffer, taken_bytes, handle));
    use(buffer);
    check(cudaFreeAsync(buffer, handle));
  };
  return taking(Memory::device, take)(images, stream);
}

Binder blocking(Memory memory, cudaError_t (*allocate)(void**, std::size_t),
                cudaError_t (*release)(void*)) {
  return taking(memory, [=](const pm::Stream& /*stream*/, auto use) {
    void* buffer = nullptr;
    check(allocate(&buffer, taken_bytes));
    use(buffer);
    check(release(buffer));
  });
}

cudaError_t host_alloc(void** buffer, std::size_t bytes) {
  return cudaHostAlloc(buffer, bytes, cudaHostAllocDefault);
}

}  // namespace

void add_allocators(const Case& what, std::vector<Contender>& contenders) {
  if (what.operation == "allocate_device") {
    contenders.emplace_back("cudaMallocAsync", Kind::gpu_peer, bind_malloc_async);
    contenders.emplace_back("cudaMalloc", Kind::gpu_peer,
                            blocking(Memory::device, cudaMalloc, cudaFree));
  } else {
    contenders.emplace_back("cudaHostAlloc", Kind::gpu_peer,
                            blocking(Memory::pinned, host_alloc, cudaFreeHost));
  }
}

void add_empty_kernels(std::vector<Contender>& contenders) {
  contenders.emplace_back("empty-kernel", Kind::baseline, empty_launch(false));
  contenders.emplace_back("empty-dependent", Kind::baseline, empty_launch(true));
}

}  // namespace bench
