#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/runtime/deferred_release.hpp"
#include "pitchmat/runtime/device.hpp"
#include "pitchmat/runtime/timeline.hpp"
#include "pitchmat/runtime/unshared_waits.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Lets the blocking calls that make up one operation wait once, at its end. They all queue on the
/// default stream, so they stay in order. Until it is enabled, every call waits by itself.
class SharedWait {
 public:
  PITCHMAT_NOINLINE SharedWait() : outer_(std::exchange(current_shared_wait(), this)) {}
  SharedWait(const SharedWait&) = delete;
  SharedWait& operator=(const SharedWait&) = delete;

  /// No work is left behind, even if the operation fails half-way.
  PITCHMAT_NOINLINE ~SharedWait() {
    current_shared_wait() = outer_;
    try {
      finish();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed runs nothing more.
    }
  }

  void enable() { enabled_ = true; }

  /// Takes over a blocking call's wait, and returns whether it did.
  static bool take_over(Timeline& timeline) {
    SharedWait* const wait = current_shared_wait();
    if (wait == nullptr || !wait->enabled_) {
      return false;
    }
    if (wait->owed_ == nullptr) {
      timeline.begin_blocking_call();
      wait->owed_ = &timeline;
    }
    return wait->owed_ == &timeline;
  }

  /// Notes that a call has waited for that timeline anyway.
  static void settle(Timeline& timeline) {
    if (SharedWait* const wait = current_shared_wait();
        wait != nullptr && wait->owed_ == &timeline) {
      std::exchange(wait->owed_, nullptr)->end_blocking_call();
    }
  }

  /// Blocks until the calls' work is over.
  PITCHMAT_NOINLINE void finish() {
    if (owed_ == nullptr) {
      return;
    }
    struct End {
      Timeline* timeline;
      ~End() { timeline->end_blocking_call(); }
    } const end{std::exchange(owed_, nullptr)};
    const DeviceScope scope(end.timeline->device());
    end.timeline->synchronize();
    DeferredRelease::instance().collect();
  }

 private:
  SharedWait* outer_;
  bool enabled_ = false;
  Timeline* owed_ = nullptr;  ///< That of the blocking calls, which is never destroyed.
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
