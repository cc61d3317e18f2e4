#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/memory/allocation.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/device.hpp"
#include "pitchmat/runtime/disposal.hpp"
#include "pitchmat/runtime/timeline.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// A pool's counters. Sizes are in bytes.
struct PoolStatistics {
  std::size_t used = 0;         ///< Held by matrices now.
  std::size_t peak_used = 0;    ///< The most that `used` has been.
  std::size_t reserved = 0;     ///< Taken from the device by the pool, in use or cached.
  std::size_t buffers = 0;      ///< The number held by matrices now.
  std::size_t allocations = 0;  ///< The number ever handed out.
};

namespace detail {

/// A driver pool and its books. Buffers hold it, so it outlives every `BufferPool` handle.
class DevicePool : public Resource {
 public:
  explicit DevicePool(int device) {
    const DeviceScope scope(device);
    device_ = scope.device();
    device_bytes_ = backend::memory_info().total;
    if (backend::has_memory_pools()) {
      own_stream_ = make_resource<StreamResource>(device_, StreamFlags::non_blocking, 0);
      handle_ = backend::create_pool(device_);
      enabled_ = true;
    }
  }

  bool release() noexcept override {
    if (own_stream_) {
      backend::destroy_pool(handle_);
    }
    return true;
  }

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] const backend::NativePool& handle() const { return handle_; }

  /// Never has more than allocations and frees on it, so waiting for it is immediate.
  [[nodiscard]] NativeStream own_stream() const { return own_stream_->timeline()->handle(); }

  [[nodiscard]] bool enabled() const { return enabled_; }
  void set_enabled(bool enabled) { enabled_ = enabled && own_stream_; }

  [[nodiscard]] std::size_t limit() const { return limit_; }
  void set_limit(std::size_t bytes) { limit_ = bytes; }

  /// Books a buffer, if the limit has room for it.
  bool charge(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const std::size_t limit = limit_;
    if (bytes > limit || books_.used > limit - bytes) {
      return false;
    }
    books_.used += bytes;
    ++books_.buffers;
    return true;
  }

  /// Counts a booked buffer as handed out.
  void confirm() {
    const std::scoped_lock lock(mutex_);
    books_.peak_used = greatest(books_.peak_used, books_.used);
    ++books_.allocations;
  }

  void refund(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    books_.used -= bytes;
    --books_.buffers;
  }

  PoolStatistics statistics() {
    const std::size_t reserved = own_stream_ ? backend::reserved_bytes(handle_) : 0;
    const std::scoped_lock lock(mutex_);
    PoolStatistics result = books_;
    result.reserved = reserved;
    return result;
  }

  void trim(std::size_t keep) const {
    Disposal::instance().collect();
    if (own_stream_) {
      backend::synchronize_stream(own_stream());
      backend::trim_pool(handle_, keep);
    }
  }

  /// Calls `allocate()`; if memory has run out, gives back what is cached and tries once more.
  template <class Allocate>
  void* insist(const char* operation, std::size_t bytes, Allocate allocate) const {
    // The driver would take all that is free before it turned down a hopeless request.
    const bool possible = bytes <= device_bytes_;
    void* memory = possible ? allocate() : nullptr;
    if (memory == nullptr && possible) {
      backend::synchronize_device();
      trim(0);
      memory = allocate();
      if (memory == nullptr) {
        trim(0);
      }
    }
    if (memory == nullptr) {
      const MemoryInfo info = backend::memory_info();
      throw OutOfMemory(message(operation, "cannot allocate ", bytes, " bytes on device ", device_,
                                ", which has ", info.free, " free of ", info.total));
    }
    return memory;
  }

 private:
  int device_;
  std::size_t device_bytes_;
  backend::NativePool handle_{};
  std::shared_ptr<StreamResource> own_stream_;
  std::atomic<bool> enabled_{false};
  std::atomic<std::size_t> limit_{highest<std::size_t>};
  std::mutex mutex_;
  PoolStatistics books_;
};

PITCHMAT_SHARED inline const std::shared_ptr<DevicePool>& default_pool(int device) {
  static auto* const pools = new PerDevice<DevicePool>;
  return pools->get(device, [device] { return make_resource<DevicePool>(device); });
}

/// A buffer from a pool, or from plain `cudaMalloc` while that pool is off.
class DeviceAllocation : public Allocation {
 public:
  DeviceAllocation(std::shared_ptr<DevicePool> pool, std::size_t size, const Call& call)
      : Allocation(size, pool->device()), pool_(std::move(pool)), pooled_(pool_->enabled()) {
    // Enough to outpace what one allocation can add, yet bounded behind a stalled stream.
    Disposal::instance().collect(4);
    if (!pool_->charge(size)) {
      Disposal::instance().collect();
      if (!pool_->charge(size)) {
        throw OutOfMemory(message(call.operation(), size, " bytes more than the ",
                                  pool_->statistics().used,
                                  " in use would pass the pool's limit of ", pool_->limit()));
      }
    }
    try {
      allocate(call);
    } catch (...) {
      pool_->refund(size);
      throw;
    }
    pool_->confirm();
  }

  bool release() noexcept override {
    if (!std::exchange(refunded_, true)) {
      pool_->refund(bytes());
    }
    if (!pooled_) {
      return release_now();
    }
    Timeline* user = only_user();
    const auto free_in_order = [this](NativeStream stream) { free_on(stream); };
    return (user != nullptr && user->with_handle(free_in_order)) || Allocation::release();
  }

 private:
  void allocate(const Call& call) {
    const bool ordered = pooled_ && !call.synchronous();
    void* memory = pool_->insist(call.operation(), bytes(), [&] {
      return pooled_ ? backend::allocate_pooled(pool_->handle(), bytes(),
                                                ordered ? call.stream() : pool_->own_stream())
                     : backend::allocate_device(bytes());
    });
    adopt(memory, ordered ? call.timeline() : nullptr);
    if (pooled_ && !ordered) {
      backend::synchronize_stream(pool_->own_stream());
    }
  }

  // A default stream's handle means the current device's, so the right one has to be current.
  void free_on(NativeStream stream) noexcept {
    try {
      const DeviceScope scope(device());
      backend::free_pooled(pool_->handle(), data(), bytes(), stream);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the device is lost, and its memory with it.
    }
  }

  void give_back() noexcept override {
    if (pooled_) {
      free_on(pool_->own_stream());
    } else {
      backend::free_device(data(), bytes());
    }
  }

  std::shared_ptr<DevicePool> pool_;
  bool pooled_;
  bool refunded_ = false;
};

/// Device memory for the call's stream, from the device's default pool unless another is given.
inline AllocationPtr allocate_on_device(std::size_t bytes, const Call& call,
                                        const std::shared_ptr<DevicePool>& pool = nullptr) {
  return make_resource<DeviceAllocation>(pool ? pool : default_pool(call.device()), bytes, call);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
