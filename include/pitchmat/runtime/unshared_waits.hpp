#pragma once

#include <utility>

#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

class SharedWait;

/// The one that this thread's blocking calls may leave their waits to, or null.
PITCHMAT_SHARED inline SharedWait*& current_shared_wait() {
  thread_local SharedWait* wait = nullptr;
  return wait;
}

/// While it lives, each blocking call on this thread waits by itself. It goes round whatever may
/// run the user's code in the middle of an operation: allocators, deleters and destructors.
class UnsharedWaits {
 public:
  UnsharedWaits() : outer_(std::exchange(current_shared_wait(), nullptr)) {}
  UnsharedWaits(const UnsharedWaits&) = delete;
  UnsharedWaits& operator=(const UnsharedWaits&) = delete;
  ~UnsharedWaits() { current_shared_wait() = outer_; }

 private:
  SharedWait* outer_;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
