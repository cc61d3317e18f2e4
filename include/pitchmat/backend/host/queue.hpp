#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

class Queue;

/// The first `count` tasks of a queue.
struct Ticket {
  std::shared_ptr<Queue> queue;
  std::uint64_t count = 0;

  [[nodiscard]] bool done() const;
  void run() const;
};

/// A host stream. Tasks run as late as they can, on the thread that waits for them, so that a
/// missing wait or an early free shows as a wrong value or under AddressSanitizer.
class Queue : public std::enable_shared_from_this<Queue> {
 public:
  Queue(int device, StreamFlags flags, int priority)
      : device_(device), flags_(flags), priority_(priority) {}

  [[nodiscard]] int device() const { return device_; }

  [[nodiscard]] StreamFlags flags() const { return flags_; }
  [[nodiscard]] int priority() const { return priority_; }

  Ticket append(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    return {shared_from_this(), ++queued_};
  }

  /// Everything queued so far.
  Ticket end() {
    const std::scoped_lock lock(mutex_);
    return {shared_from_this(), queued_};
  }

  bool reached(std::uint64_t count) {
    const std::scoped_lock lock(mutex_);
    return finished_ >= count;
  }

  void run_until(std::uint64_t count) {
    std::unique_lock lock(mutex_);
    while (finished_ < count) {
      if (running_) {
        progress_.wait(lock);
        continue;
      }
      running_ = true;
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
      running_ = false;
      ++finished_;
      progress_.notify_all();
    }
  }

 private:
  int device_;
  StreamFlags flags_;
  int priority_;
  std::mutex mutex_;
  std::condition_variable progress_;
  std::deque<std::function<void()>> tasks_;
  std::uint64_t queued_ = 0;
  std::uint64_t finished_ = 0;
  bool running_ = false;
};

inline bool Ticket::done() const {
  return !queue || queue->reached(count);
}

inline void Ticket::run() const {
  if (queue) {
    queue->run_until(count);
  }
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
