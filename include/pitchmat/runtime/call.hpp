#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/backend/trace.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/runtime/capture.hpp"
#include "pitchmat/runtime/capture_sync_lock.hpp"
#include "pitchmat/runtime/deferred_release.hpp"
#include "pitchmat/runtime/device.hpp"
#include "pitchmat/runtime/shared_wait.hpp"
#include "pitchmat/runtime/stream.hpp"
#include "pitchmat/runtime/stream_resource.hpp"
#include "pitchmat/runtime/stream_state.hpp"
#include "pitchmat/runtime/timeline.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// While it lives, errors and profiler ranges on this thread carry the operation's name. When one
/// operation calls another, the outer name is kept.
class OperationScope {
 public:
  PITCHMAT_NOINLINE explicit OperationScope(const char* operation)
      : outermost_(running_operation() == nullptr) {
    if (outermost_) {
      running_operation() = operation;
      backend::begin_range(operation);
    }
  }
  OperationScope(const OperationScope&) = delete;
  OperationScope& operator=(const OperationScope&) = delete;
  PITCHMAT_NOINLINE ~OperationScope() {
    if (outermost_) {
      backend::end_range();
      running_operation() = nullptr;
    }
  }

 private:
  bool outermost_;
};

/// The context of one operation that queues work. While it lives, the right device is current. It
/// also finds out whether the stream is being captured, and if so directs the work to the graph.
class Call {
 public:
  PITCHMAT_NOINLINE Call(const char* operation, const Stream& stream, int data_device)
      : operation_scope_(operation),
        operation_(running_operation()),
        scope_(stream.device_for(operation, data_device)),
        synchronous_(stream.kind_ == Stream::Kind::synchronous),
        state_(synchronous_ ? &blocking_state(device()) : &stream.state()),
        capture_state_(backend::capture_state(state_->timeline->handle())) {
    if (capture_state_ == CaptureState::active) {
      state_ = captured_.emplace(*state_).branch.get();
    }
    if (synchronous_) {
      state_->timeline->begin_blocking_call();
    }
  }

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// A blocking call leaves no work behind, even if it fails half-way.
  PITCHMAT_NOINLINE ~Call() {
    if (!synchronous_) {
      return;
    }
    try {
      // A call that ends well without `finish` has only allocated.
      if (unfinished_ && (std::uncaught_exceptions() != 0 || !SharedWait::take_over(*timeline()))) {
        timeline()->synchronize();
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed runs nothing more.
    }
    state_->timeline->end_blocking_call();
  }

  /// The stream's device, or `any_device` for a default stream, which follows the data.
  static int device_of(const Stream& stream) { return stream.own_device(); }

  [[nodiscard]] const char* operation() const { return operation_; }
  [[nodiscard]] int device() const { return scope_.device(); }
  [[nodiscard]] bool synchronous() const { return synchronous_; }
  [[nodiscard]] bool captured() const { return captured_.has_value(); }

  /// Throws if a capture keeps the stream from taking work. That is checked here, and not in the
  /// constructor, so that a call which queues nothing still succeeds.
  [[nodiscard]] StreamState& state() const {
    goes_into_graph(operation(), capture_state_);
    return *state_;
  }

  [[nodiscard]] PITCHMAT_NOINLINE const std::shared_ptr<Timeline>& timeline() const {
    return state().timeline;
  }

  /// Where to queue the call's work.
  [[nodiscard]] PITCHMAT_NOINLINE NativeStream stream() const {
    const NativeStream handle = timeline()->handle();
    unfinished_ = true;
    return handle;
  }

  /// The state for work that is queued on the same stream but outlasts this call. A blocking call's
  /// own state will not do, since its timeline takes all work to be over when the call ends.
  [[nodiscard]] StreamState& later_state() const {
    StreamState& own = state();
    return synchronous_ ? legacy_state(device()) : own;
  }

  [[nodiscard]] const std::shared_ptr<Timeline>& later_timeline() const {
    return later_state().timeline;
  }

  /// Throws `InvalidArgument` with that reason if the stream is being captured.
  void refuse_capture(const char* reason) const {
    if (captured()) {
      detail::refuse_capture(operation(), reason);
    }
  }

  /// Blocks if the caller named no stream.
  PITCHMAT_NOINLINE void finish() const {
    if (synchronous_) {
      unfinished_ = false;
      timeline()->synchronize();
      SharedWait::settle(*timeline());
      DeferredRelease::instance().collect();
    }
  }

  /// Notes that a kernel writes host memory, which the caller may read as soon as the call returns.
  void note_host_result() const { host_result_ = true; }

  /// `finish`, unless the results stay on the device and a `SharedWait` waits instead.
  PITCHMAT_NOINLINE void finish_or_share_wait() const {
    if (synchronous_ && !host_result_ && SharedWait::take_over(*timeline())) {
      unfinished_ = false;
    } else {
      finish();
    }
  }

 private:
  struct Captured {
    PITCHMAT_COLD explicit Captured(const StreamState& stream)
        : lock(stream.timeline->device()), branch(Capture::of(stream)->branch(*stream.timeline)) {}

    CaptureSyncLock::Capturing lock;
    std::shared_ptr<StreamState> branch;
  };

  OperationScope operation_scope_;
  const char* operation_;
  DeviceScope scope_;
  bool synchronous_;
  StreamState* state_;
  CaptureState capture_state_;
  std::optional<Captured> captured_;
  mutable bool unfinished_ = false;
  mutable bool host_result_ = false;
};

/// The device of two operands, either of which may be `any_device`. Throws if they differ.
inline int common_device(const char* operation, int a, int b) {
  if (a != any_device && b != any_device && a != b) {
    throw_invalid_argument(operation, "one operand is on device ", a, " and another on device ", b);
  }
  return a == any_device ? b : a;
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
