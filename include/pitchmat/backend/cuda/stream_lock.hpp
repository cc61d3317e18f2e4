#pragma once

#include <cuda_runtime_api.h>

#include <condition_variable>
#include <mutex>

#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

/// Held round `cudaGraphLaunch` and `cudaStreamWaitEvent`. If two threads make those calls on one
/// stream at once, driver 580 can crash or hang: see test/robust/toolkit_faults.cu.
///
/// It goes by the handle, which all wrappers of a borrowed stream share. One lock for all would
/// make the launches of different streams and devices take turns.
class StreamLock {
 public:
  PITCHMAT_NOINLINE explicit StreamLock(cudaStream_t stream) : stream_(stream) {
    Holders& all = holders();
    std::unique_lock lock(all.mutex);
    all.left.wait(lock, [&] { return !is_held(all.first, stream); });
    next_ = all.first;
    all.first = this;
  }

  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;

  PITCHMAT_NOINLINE ~StreamLock() {
    Holders& all = holders();
    const std::scoped_lock lock(all.mutex);
    const StreamLock** link = &all.first;
    while (*link != this) {
      link = &(*link)->next_;
    }
    *link = next_;
    all.left.notify_all();
  }

 private:
  struct Holders {
    std::mutex mutex;
    std::condition_variable left;
    const StreamLock* first = nullptr;
  };

  PITCHMAT_SHARED static Holders& holders() {
    static auto* const all = new Holders;
    return *all;
  }

  /// The legacy stream conflicts with every stream, as a precaution, since it and the blocking ones
  /// wait for each other implicitly. The per-thread handle names another stream on each thread.
  static bool conflict(cudaStream_t a, cudaStream_t b) {
    return a == cudaStreamLegacy || b == cudaStreamLegacy || (a == b && a != cudaStreamPerThread);
  }

  static bool is_held(const StreamLock* holder, cudaStream_t stream) {
    while (holder != nullptr && !conflict(holder->stream_, stream)) {
      holder = holder->next_;
    }
    return holder != nullptr;
  }

  cudaStream_t stream_;
  mutable const StreamLock* next_ = nullptr;
};

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
