#pragma once

#include <memory>

#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/runtime/device.hpp"
#include "pitchmat/runtime/disposal.hpp"
#include "pitchmat/runtime/stream.hpp"
#include "pitchmat/runtime/timeline.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// One operation on its way to a stream, with the right device current.
class Call {
 public:
  Call(const char* operation, const Stream& stream, int data_device)
      : operation_(operation),
        scope_(stream.device_for(operation, data_device)),
        synchronous_(stream.kind_ == Stream::Kind::synchronous),
        timeline_(synchronous_ ? &blocking_timeline(device()) : &stream.timeline()) {
    if (synchronous_) {
      timeline()->begin_blocking_call();
    }
  }

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// A blocking call leaves no work behind, even if it fails half-way.
  ~Call() {
    if (!synchronous_) {
      return;
    }
    try {
      if (unfinished_) {
        timeline()->synchronize();
      }
    } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed runs nothing more.
    }
    timeline()->end_blocking_call();
  }

  [[nodiscard]] const char* operation() const { return operation_; }
  [[nodiscard]] int device() const { return scope_.device(); }
  [[nodiscard]] const std::shared_ptr<Timeline>& timeline() const { return *timeline_; }
  [[nodiscard]] bool synchronous() const { return synchronous_; }

  /// Where to queue the call's work.
  [[nodiscard]] NativeStream stream() const {
    unfinished_ = true;
    return timeline()->handle();
  }

  /// The timeline of work that the user queues on the same stream after this call.
  [[nodiscard]] const std::shared_ptr<Timeline>& later_timeline() const {
    return synchronous_ ? legacy_timeline(device()) : timeline();
  }

  /// Blocks if the caller named no stream.
  void finish() const {
    if (synchronous_) {
      unfinished_ = false;
      timeline()->synchronize();
      Disposal::instance().collect();
    }
  }

 private:
  const char* operation_;
  DeviceScope scope_;
  bool synchronous_;
  const std::shared_ptr<Timeline>* timeline_;
  mutable bool unfinished_ = false;
};

/// The device that two operands share.
inline int common_device(const char* operation, int a, int b) {
  if (a != any_device && b != any_device && a != b) {
    reject(operation, "one operand is on device ", a, " and another on device ", b);
  }
  return a == any_device ? b : a;
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
