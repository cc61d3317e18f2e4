#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/memory/allocation.hpp"
#include "pitchmat/memory/device_allocator.hpp"
#include "pitchmat/memory/device_pool.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/deferred_release.hpp"
#include "pitchmat/runtime/device.hpp"
#include "pitchmat/runtime/pending_frees.hpp"
#include "pitchmat/runtime/timeline.hpp"
#include "pitchmat/runtime/unshared_waits.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// A buffer from a pool: from the user's allocator if it has one, else from the driver's pool, or
/// from plain `cudaMalloc` while that is off or, on an integrated GPU, full.
class DeviceAllocation : public Allocation {
 public:
  DeviceAllocation(std::shared_ptr<DevicePool> pool, std::size_t size, const Call& call)
      : Allocation(size, pool->device()), pool_(std::move(pool)) {
    pool_->epoch().check("pool");
    DeferredRelease::instance().collect(DeferredRelease::for_each_allocation);
    if (!pool_->charge(size, allocator_)) {
      DeferredRelease::instance().collect();
      if (!pool_->charge(size, allocator_)) {
        throw OutOfMemory(message(call.operation(), size, " bytes more than the ",
                                  pool_->statistics().used,
                                  " in use would pass the pool's limit of ", pool_->limit()));
      }
    }
    plain_ = !allocator_ && !pool_->enabled();
    try {
      allocate(call);
    } catch (...) {
      pool_->refund(size);
      throw;
    }
    pool_->confirm();
  }

  bool release() noexcept override {
    refund();
    if (!plain_) {
      return free_in_order() || Allocation::release();
    }
    if (!outwait_uses()) {
      return false;
    }
    give_back();
    return true;
  }

  // A device reset frees all memory except what came from the driver's pools, so that is freed
  // here.
  PITCHMAT_COLD void abandon() noexcept override {
    refund();
    if (!plain_ && !allocator_) {
      backend::free_device(data());
    }
  }

 private:
  // A blocking or captured call allocates on the pool's own stream and waits for it. A graph thus
  // gets memory that already exists, and has no allocation nodes.
  void allocate(const Call& call) {
    const bool ordered = !plain_ && !call.synchronous() && !call.captured();
    const NativeStream stream = ordered ? call.stream() : pool_->own_stream();
    adopt(pool_->allocate_or_throw(bytes(), [&] { return take(stream); }),
          ordered ? call.timeline() : nullptr);
    if (!plain_ && !ordered) {
      backend::synchronize_stream(stream);
    }
  }

  void* take(NativeStream stream) {
    if (!allocator_ && !plain_) {
      void* const memory = pool_->allocate_pooled(bytes(), stream);
      if (memory != nullptr || !pool_->falls_back()) {
        return memory;
      }
      plain_ = true;
    }
    if (plain_) {
      return pool_->cache().take(bytes());
    }
    const backend::BesideCapture beside;
    const UnsharedWaits unshared;
    void* memory = nullptr;
    try {
      memory = allocator_->allocate(bytes(), stream);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    if (reinterpret_cast<std::uintptr_t>(memory) % 16 != 0) {
      allocator_->deallocate(memory, bytes(), stream);
      throw_invalid_argument(running_operation(),
                             "the allocator's address is not a multiple of 16 bytes");
    }
    return memory;
  }

  void refund() noexcept {
    if (!std::exchange(refunded_, true)) {
      pool_->refund(bytes());
    }
  }

  /// If the memory was used on just one stream, queues the free on that stream. This is not done
  /// for a user's allocator, whose code must not run under the timeline's lock.
  bool free_in_order() noexcept {
    const std::shared_ptr<Timeline>* user = only_user();
    if (user == nullptr || (*user)->device() != device() || allocator_) {
      return false;
    }
    try {
      if ((*user)->note_free()) {
        PendingFrees::instance().add(*user);
      }
      return (*user)->with_handle([this](NativeStream stream) { free_on(stream); });
    } catch (...) {  // The device has failed.
      return false;
    }
  }

  void free_on(NativeStream stream) noexcept {
    if (allocator_) {
      const backend::BesideCapture beside;
      allocator_->deallocate(data(), bytes(), stream);
    } else if (plain_) {
      pool_->cache().give_back(data(), bytes());
    } else {
      pool_->free_pooled(data(), bytes(), stream);
    }
  }

  void give_back() noexcept override {
    try {
      const DeviceScope scope(device());
      free_on(pool_->own_stream());
    } catch (...) {  // The device is lost, and its memory with it.
    }
  }

  std::shared_ptr<DevicePool> pool_;
  std::shared_ptr<DeviceAllocator> allocator_;
  bool plain_ = false;
  bool refunded_ = false;
};

/// Device memory for the call's stream, from the device's default pool unless another is given.
PITCHMAT_NOINLINE inline AllocationPtr allocate_on_device(
    std::size_t bytes, const Call& call, const std::shared_ptr<DevicePool>& pool = nullptr) {
  return make_resource<DeviceAllocation>(pool ? pool : default_pool(call.device()), bytes, call);
}

/// Device memory that the call's work uses, and the user never sees.
inline AllocationPtr allocate_temporary(std::size_t bytes, const Call& call) {
  AllocationPtr memory = allocate_on_device(bytes, call);
  note_use(memory, call.timeline());
  return memory;
}

/// Calls `queue(stream)` to give a temporary its first contents. A graph would repeat that at every
/// launch, so under capture it is done now.
template <class Queue>
void initialize_temporary(const Call& call, Queue queue) {
  if (!call.captured()) {
    queue(call.stream());
    return;
  }
  const backend::BesideCapture beside;
  const NativeStream stream = default_pool(call.device())->own_stream();
  queue(stream);
  backend::synchronize_stream(stream);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
