#pragma once

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/dynamic_array.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/runtime/context_scope.hpp"
#include "pitchmat/runtime/epoch.hpp"
#include "pitchmat/runtime/unshared_waits.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

struct EventResource;

/// An event that completes once some queued work has. It is null if that work is known to be over.
using Fence = std::shared_ptr<const EventResource>;

/// What a deferred resource waits for. Resources with equal blockers become ready in about the
/// order that they were deferred in.
struct Blocker {
  const void* source;  ///< Identifies a stream, as a rule. It is only ever compared.
  bool capture;        ///< Whether it is the end of a capture that is waited for, and not work.

  bool operator==(const Blocker& other) const {
    return source == other.source && capture == other.capture;
  }
};

/// A stream, event, pool, graph or block of memory, which has to be released through the driver.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;

  /// Releases it. Returns false if it is still in use, and is then called again later.
  virtual bool release() noexcept = 0;

  /// Whether `release` is sure not to block. Freeing memory may have to wait for the device.
  [[nodiscard]] virtual bool never_blocks() const noexcept { return false; }

  /// Adds the events that `release` is waiting for, if any.
  virtual void list_fences(DynamicArray<Fence>& /*fences*/) const {}

  /// Called if the last handle is dropped where the driver may not be called: in a callback, or as
  /// the process exits. `release` may follow later.
  virtual void postpone() noexcept {}

  /// Called instead of `release` if its device has been reset since it was made.
  virtual void abandon() noexcept {}

  [[nodiscard]] const Epoch& epoch() const { return epoch_; }

 protected:
  /// Ties it to the device whose reset makes it invalid.
  void belongs_to(int device) { epoch_ = Epoch(device); }

  /// For `release` to say why it returns false. Otherwise the resource gets a queue of its own.
  void blocked_by(Blocker blocker) { blocker_ = blocker; }

 private:
  friend class DeferredRelease;
  Epoch epoch_;

  // Its place while it is deferred. The last two are valid only at the front of a queue.
  Blocker blocker_{};  ///< Null until `release` has been tried.
  Resource* next_ = nullptr;
  Resource* back_ = nullptr;
  Resource* next_queue_ = nullptr;
};

/// Releases resources when their last handle goes, and holds those that cannot go yet: still in
/// use, dropped on a callback's thread, or dropped as the process exits. They wait in one queue for
/// each `Blocker`. The queues are linked through the resources, so deferring one cannot fail.
class DeferredRelease {
 public:
  /// Never destroyed, because a static handle may outlive any static of ours.
  PITCHMAT_NOINLINE PITCHMAT_SHARED static DeferredRelease& instance() {
    static auto* const deferred = new DeferredRelease;
    return *deferred;
  }

  PITCHMAT_SHARED static bool& in_callback() {
    thread_local bool inside = false;
    return inside;
  }

  [[nodiscard]] bool may_call_driver() const { return !in_callback() && !exiting_; }

  PITCHMAT_NOINLINE void release_or_defer(Resource* resource) noexcept {
    if (!may_call_driver()) {
      resource->postpone();
    } else if (try_to_release(resource)) {
      return;
    }
    push(resource, false);
  }

  /// How many deferred resources each new allocation retries. That is more than one allocation can
  /// add, and keeps allocating cheap when many have become ready at once.
  static constexpr std::size_t for_each_allocation = 4;

  /// Retries deferred resources, `budget` of them at most. Each queue is released up to its first
  /// resource that still has to wait, so a stalled stream costs a single query.
  void collect(std::size_t budget = highest<std::size_t>) noexcept {
    if (waiting_ != 0) {
      retry(budget);
    }
  }

  /// `collect` for a call that must not block, nor disturb a capture that the user has begun. It
  /// leaves memory deferred, also any that a released stream or graph lets go of.
  void collect_without_blocking(std::size_t budget) noexcept {
    if (waiting_ != 0) {
      const bool outer = std::exchange(must_not_block(), true);
      retry(budget);
      must_not_block() = outer;
    }
  }

  /// Adds the events that the device's deferred resources are waiting for.
  PITCHMAT_COLD void list_fences(int device, DynamicArray<Fence>& fences) {
    const std::scoped_lock lock(mutex_);
    for (const Resource* front = queues_; front != nullptr; front = front->next_queue_) {
      for (const Resource* resource = front; resource != nullptr; resource = resource->next_) {
        if (resource->epoch().device() == device) {
          resource->list_fences(fences);
        }
      }
    }
  }

 private:
  DeferredRelease() {
    // Counting devices starts the driver, which registers its exit handler. Handlers run in reverse
    // order, so ours then runs while the driver is still there.
    static_cast<void>(backend::device_count());
    static_cast<void>(std::atexit([] { instance().exiting_ = true; }));
  }

  PITCHMAT_SHARED static bool& must_not_block() {
    thread_local bool inside = false;
    return inside;
  }

  /// One `collect` stops after finding this many queues stalled, and the next goes on from there.
  static constexpr std::size_t most_stalled_queues = 32;

  PITCHMAT_NOINLINE void retry(std::size_t budget) noexcept {
    std::size_t queues = least(queue_count_.load(), most_stalled_queues);
    for (budget = least(budget, waiting_ + queues); budget != 0 && queues != 0; --budget) {
      Resource* const resource = may_call_driver() ? pop() : nullptr;
      if (resource == nullptr) {
        return;
      }
      const Blocker before = resource->blocker_;
      if (!try_to_release(resource)) {
        const bool stalled = resource->blocker_ == before;
        queues -= stalled ? 1 : 0;
        push(resource, stalled);
      }
    }
  }

  /// Releases and deletes the resource, unless it has to wait.
  bool try_to_release(Resource* resource) noexcept {
    if (must_not_block() && !resource->never_blocks()) {
      // It leaves the queue of untried resources, so that those behind it get their turn.
      if (resource->blocker_.source == nullptr) {
        resource->blocker_ = {this, false};
      }
      return false;
    }
    const UnsharedWaits unshared;
    resource->blocker_ = {resource, false};
    if (resource->epoch().over()) {
      resource->abandon();
    } else if (const ContextScope context(resource->epoch().device()); !resource->release()) {
      return false;
    }
    delete resource;
    return true;
  }

  /// Adds a resource at the back of its blocker's queue. With `in_front` it goes back to the front
  /// instead, and the queue is then the last to be retried.
  PITCHMAT_NOINLINE void push(Resource* resource, bool in_front) {
    const std::scoped_lock lock(mutex_);
    ++waiting_;
    Resource** link = &queues_;
    while (*link != nullptr && !((*link)->blocker_ == resource->blocker_)) {
      link = &(*link)->next_queue_;
    }
    Resource* const front = *link;
    resource->next_ = in_front ? front : nullptr;
    if (front == nullptr) {
      resource->back_ = resource;
      ++queue_count_;
    } else if (in_front) {
      resource->back_ = front->back_;
      *link = front->next_queue_;
    } else {
      front->back_->next_ = resource;
      front->back_ = resource;
      return;
    }
    // Resources that have not been tried yet are probably ready, so their queue goes first.
    if (resource->blocker_.source == nullptr) {
      link = &queues_;
    } else {
      while (*link != nullptr) {
        link = &(*link)->next_queue_;
      }
    }
    resource->next_queue_ = *link;
    *link = resource;
  }

  /// Takes the front of the first queue, if there is one.
  Resource* pop() {
    const std::scoped_lock lock(mutex_);
    Resource* const front = queues_;
    if (front == nullptr) {
      return nullptr;
    }
    --waiting_;
    if (Resource* const second = front->next_) {
      second->back_ = front->back_;
      second->next_queue_ = front->next_queue_;
      queues_ = second;
    } else {
      queues_ = front->next_queue_;
      --queue_count_;
    }
    return front;
  }

  std::mutex mutex_;
  Resource* queues_ = nullptr;  ///< The front of the first queue.
  std::atomic<std::size_t> queue_count_{0};
  std::atomic<std::size_t> waiting_{0};
  std::atomic<bool> exiting_{false};
};

/// Marks this thread as running a callback.
class InCallback {
 public:
  InCallback() : outer_(std::exchange(DeferredRelease::in_callback(), true)) {}
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback() { DeferredRelease::in_callback() = outer_; }

 private:
  bool outer_;
};

/// On a callback's thread the driver may deadlock, so the library throws instead of calling it.
PITCHMAT_NOINLINE inline void refuse_in_callback(const char* operation) {
  if (DeferredRelease::in_callback()) {
    throw_invalid_argument(operation, "a stream's callback cannot use the device");
  }
}

/// Takes a new resource over. Not a template, so that all kinds share one type of control block.
PITCHMAT_NOINLINE inline std::shared_ptr<Resource> share_resource(Resource* resource) {
  return {resource,
          [&deferred = DeferredRelease::instance()](Resource* r) { deferred.release_or_defer(r); }};
}

/// Makes a resource that goes to `DeferredRelease` when its last handle is dropped.
template <class T, class... Arguments>
std::shared_ptr<T> make_resource(Arguments&&... arguments) {
  refuse_in_callback("create");
  T* resource = new T(std::forward<Arguments>(arguments)...);
  return std::shared_ptr<T>(share_resource(resource), resource);
}

/// `make_resource` for a handle that the user makes. It first retries a few deferred resources, so
/// that handles dropped in callbacks do not pile up in a program that never allocates or waits.
template <class T, class... Arguments>
std::shared_ptr<T> make_user_resource(Arguments&&... arguments) {
  DeferredRelease::instance().collect_without_blocking(DeferredRelease::for_each_allocation);
  return make_resource<T>(std::forward<Arguments>(arguments)...);
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
