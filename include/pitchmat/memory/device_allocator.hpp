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

  /// Takes it back. If `stream` is the one that `allocate` was given, work queued on it may still
  /// be using the memory. No other stream's is.
  virtual void deallocate(void* memory, std::size_t bytes, NativeStream stream) noexcept = 0;
};

PITCHMAT_END_NAMESPACE
