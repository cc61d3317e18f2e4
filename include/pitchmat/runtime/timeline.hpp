#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/runtime/device.hpp"
#include "pitchmat/runtime/disposal.hpp"
#include "pitchmat/runtime/event.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// A point in a stream's work. Null when that work is known to be over.
using Fence = std::shared_ptr<const EventResource>;

/// Stands for the calling thread.
PITCHMAT_SHARED inline const void* this_thread() {
  thread_local const char token = 0;
  return &token;
}

/// What allocations know of a stream. It outlives the stream: once closed, it answers with the
/// event that was recorded at the end, never with the dead handle.
class Timeline {
 public:
  /// `thread` is set for a per-thread default stream, whose handle means it on that thread only.
  Timeline(backend::NativeStream handle, int device, const void* thread = nullptr)
      : handle_(handle), device_(device), thread_(thread) {}

  /// The legacy stream as blocking calls use it. Between calls none of its work is left, so nothing
  /// is queued on it then: even an event there would make all blocking streams wait for each other.
  static std::shared_ptr<Timeline> of_blocking_calls(int device) {
    auto timeline = std::make_shared<Timeline>(backend::legacy_stream(), device);
    timeline->blocking_calls_only_ = true;
    return timeline;
  }

  void begin_blocking_call() noexcept { ++blocking_calls_; }
  void end_blocking_call() noexcept { --blocking_calls_; }

  /// For callers that hold the stream, and so know that it is open.
  [[nodiscard]] backend::NativeStream handle() const { return handle_; }
  [[nodiscard]] int device() const { return device_; }

  /// Numbers the point after everything queued so far, at no cost on the device.
  std::uint64_t mark() noexcept { return ++marks_; }

  /// Whether a `synchronize` has shown that the stream is past that mark.
  [[nodiscard]] bool passed(std::uint64_t mark) const { return passed_ >= mark; }

  /// For callers that hold the stream.
  void synchronize() {
    const std::uint64_t mark = marks_;
    backend::synchronize_stream(handle_);
    passed_ = mark;
  }

  /// Calls `use(handle)` if work may be queued on it from here, and keeps it good meanwhile.
  template <class Use>
  bool with_handle(Use use) {
    const std::scoped_lock lock(mutex_);
    if (!open_ || !on_own_thread() || between_calls()) {
      return false;
    }
    use(handle_);
    return true;
  }

  /// A point after everything queued so far.
  Fence fence() {
    std::unique_lock lock(mutex_);
    if (open_) {
      return between_calls() ? nullptr : record();
    }
    if (end_ || drained_) {
      return end_;
    }
    // Closed where no event could be recorded. Only the whole device is sure to cover it.
    lock.unlock();
    const DeviceScope scope(device_);
    backend::synchronize_device();
    lock.lock();
    drained_ = true;
    return nullptr;
  }

  /// Whether it is closed and all its work is over.
  bool finished() {
    const std::scoped_lock lock(mutex_);
    drained_ = drained_ || (end_ && backend::peek_event(end_->handle));
    return drained_;
  }

  /// Ends the handle's use. With `mark_end`, records the event that stands in for it.
  void close(bool mark_end) noexcept {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(open_, false) && mark_end) {
      try {
        end_ = record();
      } catch (...) {
        end_ = nullptr;
      }
    }
  }

  /// What reductions keep for this stream, from `make()` the first time. For callers that hold it.
  template <class Make>
  void* scratch(Make make) {
    const std::scoped_lock lock(scratch_mutex_);
    if (!scratch_) {
      scratch_ = make();
    }
    return scratch_.get();
  }

  /// Called before `close`, so that the memory is freed in the stream's order.
  void drop_scratch() noexcept { scratch_ = nullptr; }

  /// Keeps a callback's exception, unless an earlier one is still waiting.
  void keep_failure(std::exception_ptr failure) noexcept {
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) {
      failure_ = std::move(failure);
    }
  }

  void rethrow_failure() {
    std::unique_lock lock(failure_mutex_);
    if (const std::exception_ptr failure = std::exchange(failure_, nullptr)) {
      lock.unlock();
      std::rethrow_exception(failure);
    }
  }

 private:
  [[nodiscard]] bool between_calls() const { return blocking_calls_only_ && blocking_calls_ == 0; }

  [[nodiscard]] bool on_own_thread() const {
    return thread_ == nullptr || thread_ == this_thread();
  }

  // Another thread's default stream cannot be named, but the legacy stream waits for it.
  [[nodiscard]] Fence record() const {
    const DeviceScope scope(device_);
    Fence fence = make_resource<EventResource>(device_, Timing::off);
    backend::record_event(fence->handle, on_own_thread() ? handle_ : backend::legacy_stream());
    return fence;
  }

  backend::NativeStream handle_;
  int device_;
  const void* thread_;
  bool blocking_calls_only_ = false;
  std::atomic<int> blocking_calls_{0};
  std::atomic<std::uint64_t> marks_{0};
  std::atomic<std::uint64_t> passed_{0};
  std::mutex mutex_;
  bool open_ = true;
  bool drained_ = false;
  Fence end_;
  // A lock of its own: a callback must not wait for a thread that is inside the driver.
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::mutex scratch_mutex_;
  std::shared_ptr<void> scratch_;
};

/// Keeps a timeline open for as long as the stream has a wrapper.
class StreamResource : public Resource {
 public:
  StreamResource(int device, StreamFlags flags, int priority) : owned_(true) {
    const DeviceScope scope(device);
    timeline_ = std::make_shared<Timeline>(backend::create_stream(flags, priority), scope.device());
  }

  StreamResource(backend::NativeStream borrowed, int device, const void* thread = nullptr)
      : timeline_(std::make_shared<Timeline>(borrowed, device, thread)), owned_(false) {}

  [[nodiscard]] const std::shared_ptr<Timeline>& timeline() const { return timeline_; }

  bool release() noexcept override {
    timeline_->drop_scratch();
    timeline_->close(timeline_.use_count() > 1);
    if (owned_) {
      backend::destroy_stream(timeline_->handle());
    }
    return true;
  }

  void postpone() noexcept override {
    if (!owned_) {
      timeline_->close(false);
    }
  }

 private:
  std::shared_ptr<Timeline> timeline_;
  bool owned_;
};

PITCHMAT_SHARED inline const std::shared_ptr<Timeline>& legacy_timeline(int device) {
  static auto* const timelines = new PerDevice<Timeline>;
  return timelines->get(
      device, [device] { return std::make_shared<Timeline>(backend::legacy_stream(), device); });
}

PITCHMAT_SHARED inline const std::shared_ptr<Timeline>& blocking_timeline(int device) {
  static auto* const timelines = new PerDevice<Timeline>;
  return timelines->get(device, [device] { return Timeline::of_blocking_calls(device); });
}

PITCHMAT_SHARED inline const std::shared_ptr<Timeline>& per_thread_timeline(int device) {
  // Asked for first, so that at thread exit the handle outlives the table that closes it.
  const backend::NativeStream handle = backend::per_thread_stream();
  thread_local PerDevice<StreamResource> streams;
  const auto make = [&] { return make_resource<StreamResource>(handle, device, this_thread()); };
  return streams.get(device, make)->timeline();
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
