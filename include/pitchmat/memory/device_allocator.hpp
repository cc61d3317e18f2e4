#pragma once

#include <cstddef>

#include "pitchmat/core/config.hpp"
#include "pitchmat/runtime/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// Your own source of device memory, such as RMM's or torch's, for `BufferPool::set_allocator`. It
/// is called from any thread but a callback's, with the pool's device current.
class PITCHMAT_SHARED DeviceAllocator {
 public:
  DeviceAllocator() = default;
  DeviceAllocator(const DeviceAllocator&) = delete;
  DeviceAllocator& operator=(const DeviceAllocator&) = delete;
  virtual ~DeviceAllocator() = default;

  /// Memory at a multiple of 16 bytes, valid for work queued on that stream from now on. Returns
  /// null or throws `std::bad_alloc` if there is none. The stream is never being captured.
  virtual void* allocate(std::size_t bytes, NativeStream stream) = 0;

  /// Takes it back, once the work that used it is over. `stream` is an idle one of the pool's, for
  /// allocators that need one.
  virtual void deallocate(void* memory, std::size_t bytes, NativeStream stream) noexcept = 0;
};

PITCHMAT_END_NAMESPACE
