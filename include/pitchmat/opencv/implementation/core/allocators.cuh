#pragma once

#include <opencv2/core.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "pitchmat/memory/buffer_pool.hpp"
#include "pitchmat/memory/device_allocation.hpp"
#include "pitchmat/memory/device_pool.hpp"
#include "pitchmat/opencv/bridge.hpp"
#include "pitchmat/opencv/buffer_pool.hpp"
#include "pitchmat/runtime/unshared_waits.hpp"

// Where a GpuMat's memory comes from.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {
namespace detail {

using pitchmat::detail::Call;

/// The current device's source of `cudaMalloc` memory, which caches what is dropped.
PITCHMAT_NOINLINE PITCHMAT_SHARED inline const std::shared_ptr<pitchmat::detail::DevicePool>&
plain_pool(int device) {
  using pitchmat::detail::DevicePool;
  static auto* const pools = new pitchmat::detail::PerDevice<DevicePool>;
  return pools->get(device, [&] {
    auto pool = pitchmat::detail::make_resource<DevicePool>(device);
    pool->set_enabled(false);
    pool->cache().set_limit(
        pitchmat::detail::least(pool->device_bytes() / 32, std::size_t{1} << 30));
    return pool;
  });
}

/// Memory from one of the library's own allocators.
PITCHMAT_NOINLINE inline AllocationPtr take(const GpuMat::Allocator& allocator, std::size_t bytes,
                                            const Call& call) {
  const bool pooled = Internals::source(allocator) == MemorySource::pool;
  return allocate_on_device(bytes, call, pooled ? nullptr : plain_pool(call.device()));
}

/// The library's two allocators. The layer calls `take`; the virtual functions serve an allocator
/// of the user's that passes its requests on.
class OwnAllocator final : public GpuMat::Allocator {
 public:
  explicit OwnAllocator(MemorySource source)
      : Allocator(source, false, &GpuMat::defaultAllocator) {}

  PITCHMAT_COLD bool allocate(GpuMat* mat, int rows, int cols, std::size_t elemSize) override {
    guarded("allocate", [&] {
      pitchmat::detail::check_size(Operation::name(), {cols, rows});
      const Call call(Operation::name(), native(Stream::Null()), Operation::device());
      const std::size_t step = elemSize * cols;
      AllocationPtr allocation =
          take(*this, pitchmat::detail::checked_bytes(Operation::name(), rows, step), call);
      auto* storage = new Storage{1, std::move(allocation)};
      mat->data = static_cast<uchar*>(storage->allocation->data());
      mat->step = step;
      mat->refcount = &storage->handles;
    });
    return true;
  }

  void free(GpuMat* mat) override {
    static_assert(std::is_standard_layout_v<Storage> && offsetof(Storage, handles) == 0);
    delete reinterpret_cast<Storage*>(std::exchange(mat->refcount, nullptr));
  }
};

/// Never destroyed, because a static matrix may outlive any static of ours.
struct Allocators {
  PITCHMAT_NOINLINE PITCHMAT_SHARED static Allocators& instance() {
    static auto* const allocators = new Allocators;
    return *allocators;
  }

  OwnAllocator plain{MemorySource::plain};
  OwnAllocator pool{MemorySource::pool};
  std::atomic<GpuMat::Allocator*> chosen{&plain};
  std::atomic<bool> pool_in_use{true};
};

/// Memory from an allocator of the user's. Its release blocks, as OpenCV's does, because the
/// allocator may be gone soon after its last matrix.
class UsersAllocation : public pitchmat::detail::Allocation {
 public:
  UsersAllocation(GpuMat&& header, int device, cv::Ptr<GpuMat::Allocator> keep)
      : Allocation(header.dataend - header.datastart, device),
        header_(std::move(header)),
        keep_(std::move(keep)) {
    adopt(header_.data);
  }

  // The count is the allocator's to free, so the header must not touch it again.
  ~UsersAllocation() override { header_.refcount = nullptr; }

  bool release() noexcept override {
    // Without a count, OpenCV never gives the memory back.
    if (header_.refcount == nullptr) {
      return true;
    }
    if (!outwait_uses()) {
      return false;
    }
    give_back();
    return true;
  }

 private:
  void give_back() noexcept override {
    try {
      [[maybe_unused]] const pitchmat::detail::backend::BesideCapture beside;
      header_.allocator->free(&header_);
    } catch (...) {  // A handle's end cannot report anything.
    }
  }

  GpuMat header_;
  cv::Ptr<GpuMat::Allocator> keep_;
};

/// The last handle to memory whose `refcount` and `allocator` the program set itself. The allocator
/// gets it back once the library's work on it is over.
class AttachedMemory : public pitchmat::detail::Resource {
 public:
  explicit AttachedMemory(GpuMat& last) : header_(std::move(last)) {}

  // The count is the allocator's to free, so the header must not touch it again.
  ~AttachedMemory() override { header_.refcount = nullptr; }

  bool release() noexcept override {
    try {
      const AllocationPtr allocation = allocation_of(header_);
      if (allocation && !allocation->epoch().over() && !allocation->wait_for_uses()) {
        return false;
      }
      [[maybe_unused]] const pitchmat::detail::backend::BesideCapture beside;
      header_.allocator->free(&header_);
    } catch (...) {  // A handle's end cannot report anything.
    }
    return true;
  }

 private:
  GpuMat header_;
};

PITCHMAT_NOINLINE inline void check_shape(cv::Size size, int type) {
  pitchmat::detail::check_size(Operation::name(), {size.width, size.height});
  if (type < 0 || CV_ELEM_SIZE1(type) == 0) {
    fail(cv::Error::StsUnsupportedFormat, Operation::name(), type, " is not a type");
  }
}

/// A handle that describes memory as a whole matrix, but holds nothing.
PITCHMAT_NOINLINE inline GpuMat bare_header(void* data, cv::Size size, int type, std::size_t step) {
  GpuMat mat;
  mat.flags = cv::Mat::MAGIC_VAL | CV_MAT_TYPE(type);
  if (!size.empty()) {
    mat.rows = size.height;
    mat.cols = size.width;
    mat.step = size.height == 1 ? mat.elemSize() * mat.cols : step;
    mat.updateContinuityFlag();
  }
  if (!size.empty() && data != nullptr) {
    mat.data = mat.datastart = static_cast<uchar*>(data);
    mat.dataend = mat.ptr(mat.rows - 1) + (mat.elemSize() * mat.cols);
  }
  return mat;
}

PITCHMAT_NOINLINE GpuMat header_over(void* data, cv::Size size, int type, std::size_t step,
                                     AllocationPtr allocation) {
  GpuMat mat = bare_header(data, size, type, step);
  if (!mat.empty()) {
    Internals::storage(mat) = std::make_shared<Storage>(Storage{1, std::move(allocation)});
    mat.refcount = &Internals::storage(mat)->handles;
  }
  return mat;
}

/// Asks an allocator of the user's. Empty if it declines.
PITCHMAT_COLD inline GpuMat ask(GpuMat::Allocator* allocator, cv::Size size, int type, int device,
                                const cv::Ptr<GpuMat::Allocator>& keep) {
  GpuMat given = bare_header(nullptr, size, type, 0);
  given.allocator = allocator;
  [[maybe_unused]] const pitchmat::detail::backend::BesideCapture beside;
  const pitchmat::detail::UnsharedWaits unshared;
  if (!allocator->allocate(&given, size.height, size.width, given.elemSize())) {
    given.refcount = nullptr;
    return {};
  }
  int* const count = std::exchange(given.refcount, nullptr);
  GpuMat header = bare_header(given.data, size, type, given.step);
  header.allocator = allocator;
  header.refcount = count;
  GpuMat mat = header_over(
      given.data, size, type, given.step,
      pitchmat::detail::make_resource<UsersAllocation>(std::move(header), device, keep));
  pitchmat::detail::check_layout(given.data, {size.width, size.height}, mat.step, mat.elemSize1(),
                                 mat.elemSize() * size.width);
  Internals::storage(mat)->allocators_count = mat.refcount = count;
  if (count != nullptr) {
    *count = 1;
  }
  return mat;
}

/// New memory. From the pool, it is allocated in the stream's order.
PITCHMAT_NOINLINE inline GpuMat allocate(GpuMat::Allocator* allocator, cv::Size size, int type,
                                         const pitchmat::Stream& stream,
                                         const cv::Ptr<GpuMat::Allocator>& keep = {}) {
  check_shape(size, type);
  allocator = allocator != nullptr ? allocator : GpuMat::defaultAllocator();
  GpuMat mat = bare_header(nullptr, {}, type, 0);
  if (!size.empty()) {
    const std::size_t row_bytes = mat.elemSize() * size.width;
    const std::size_t step = Internals::pads(*allocator) ? padded_step(row_bytes, size) : row_bytes;
    const std::size_t bytes = pitchmat::detail::checked_bytes(Operation::name(), size.height, step);
    const Call call(Operation::name(), stream, Operation::device());
    if (Internals::source(*allocator) != MemorySource::user) {
      const AllocationPtr allocation = take(*allocator, bytes, call);
      mat = header_over(allocation->data(), size, type, step, allocation);
    } else if (mat = ask(allocator, size, type, call.device(), keep); mat.empty()) {
      GpuMat::Allocator* const fallback = Internals::fallback(*allocator);
      if (allocator == fallback) {
        fail(cv::Error::StsNoMem, Operation::name(), "the default allocator declined ", bytes,
             " bytes");
      }
      return allocate(fallback, size, type, stream);
    }
  }
  // A stream's own allocator may be gone by the time that the handle is given other memory.
  mat.allocator = keep ? Internals::fallback(*allocator) : allocator;
  return mat;
}

/// The stream for an allocation that only work on `stream` has to see. For `Stream::Null()` it is
/// the default stream without the wait, since the next call waits anyway.
PITCHMAT_NOINLINE inline const pitchmat::Stream& without_waiting(const Stream& stream) {
  static const auto* const legacy = new pitchmat::Stream(pitchmat::Stream::default_stream());
  return stream ? native(stream) : *legacy;
}

PITCHMAT_NOINLINE GpuMat temporary(cv::Size size, int type, Stream& stream) {
  return allocate(GpuMat::getPoolAllocator(), size, type, without_waiting(stream));
}

}  // namespace detail

PITCHMAT_NOINLINE void GpuMat::end_count() noexcept {
  const bool ours =
      storage_ && (refcount == &storage_->handles || refcount == storage_->allocators_count);
  if (ours || allocator == nullptr ||
      detail::Internals::source(*allocator) != detail::MemorySource::user) {
    return;
  }
  if (auto* const memory = new (std::nothrow) detail::AttachedMemory(*this)) {
    pitchmat::detail::DeferredRelease::instance().release_or_defer(memory);
  }
}

PITCHMAT_NOINLINE GpuMat::Allocator* GpuMat::defaultAllocator() {
  return detail::Allocators::instance().chosen;
}

void GpuMat::setDefaultAllocator(Allocator* allocator) {
  if (allocator == nullptr) {
    detail::fail(cv::Error::StsNullPtr, "setDefaultAllocator", "the allocator is null");
  }
  detail::Allocators::instance().chosen = allocator;
}

GpuMat::Allocator* GpuMat::getStdAllocator() {
  return &detail::Allocators::instance().plain;
}

GpuMat::Allocator* GpuMat::getPoolAllocator() {
  return &detail::Allocators::instance().pool;
}

cv::Ptr<GpuMat::Allocator> BufferPool::getAllocator() const {
  if (const auto& state = detail::Internals::state(stream_); state && state->allocator) {
    return state->allocator;
  }
  const bool pooled = detail::Allocators::instance().pool_in_use;
  return {cv::Ptr<GpuMat::Allocator>(),
          pooled ? GpuMat::getPoolAllocator() : GpuMat::defaultAllocator()};
}

GpuMat BufferPool::allocateWith(GpuMat::Allocator* allocator, cv::Size size, int type) {
  return detail::guarded("getBuffer", [&] {
    const auto& state = detail::Internals::state(stream_);
    GpuMat buffer = detail::allocate(allocator, size, type, detail::without_waiting(stream_),
                                     state ? state->allocator : nullptr);
    // The user's own kernels on this stream come next, even if it is the default one.
    const detail::Call call("getBuffer", detail::native(stream_), pitchmat::detail::any_device);
    note_use(detail::allocation_of(buffer), call.later_timeline());
    return buffer;
  });
}

PITCHMAT_COLD void setGpuMatCacheLimit(std::size_t bytes) {
  detail::guarded("setGpuMatCacheLimit", [&] {
    pitchmat::detail::refuse_in_callback("setGpuMatCacheLimit");
    detail::plain_pool(Device::current().index())->cache().set_limit(bytes);
  });
}

PITCHMAT_COLD std::size_t getGpuMatCacheLimit() {
  return detail::guarded("getGpuMatCacheLimit", [] {
    return detail::plain_pool(Device::current().index())->cache().limit();
  });
}

void setBufferPoolUsage(bool on) {
  detail::Allocators::instance().pool_in_use = on;
}

PITCHMAT_COLD void setBufferPoolConfig(int deviceId, std::size_t stackSize, int stackCount) {
  constexpr const char* name = "setBufferPoolConfig";
  detail::guarded(name, [&] {
    if (stackCount < 0) {
      detail::fail(cv::Error::StsOutOfRange, name, "the count ", stackCount, " is negative");
    }
    const std::size_t bytes = pitchmat::detail::checked_bytes(name, stackCount, stackSize);
    if (deviceId >= 0) {
      pitchmat::BufferPool::default_pool(Device(deviceId)).reserve(bytes);
    }
    for (int device = 0; deviceId < 0 && device < Device::count(); ++device) {
      pitchmat::BufferPool::default_pool(Device(device)).reserve(bytes);
    }
  });
}

}  // namespace opencv
PITCHMAT_END_NAMESPACE
