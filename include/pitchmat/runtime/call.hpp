#pragma once

#include <memory>

#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/runtime/device.hpp"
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
        timeline_(&stream.timeline()),
        synchronous_(stream.kind_ == Stream::Kind::synchronous) {}

  [[nodiscard]] const char* operation() const { return operation_; }
  [[nodiscard]] int device() const { return scope_.device(); }
  [[nodiscard]] const std::shared_ptr<Timeline>& timeline() const { return *timeline_; }
  [[nodiscard]] NativeStream stream() const { return timeline()->handle(); }
  [[nodiscard]] bool synchronous() const { return synchronous_; }

  /// Blocks if the caller named no stream.
  void finish() const {
    if (synchronous_) {
      Stream::wait_until_done(*timeline());
    }
  }

 private:
  const char* operation_;
  DeviceScope scope_;
  const std::shared_ptr<Timeline>* timeline_;
  bool synchronous_;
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
