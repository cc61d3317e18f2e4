#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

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
  Queue(StreamFlags flags, int priority) : flags_(flags), priority_(priority) {}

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

/// When a task runs: once it is waited for, or also at once if nothing is ahead of it.
enum class Start : std::uint8_t { late, if_idle };

/// Every queue of the simulated device, and the default stream's ordering against them.
class Queues {
 public:
  PITCHMAT_SHARED static Queues& instance() {
    static auto* const queues = new Queues;
    return *queues;
  }

  [[nodiscard]] Queue* legacy() const { return legacy_; }

  Queue* create(StreamFlags flags, int priority) {
    const std::scoped_lock lock(mutex_);
    entries_.push_back({std::make_shared<Queue>(flags, priority), false});
    return entries_.back().queue.get();
  }

  /// A destroyed queue stays until its tasks have run.
  void destroy(const Queue* queue) {
    const std::scoped_lock lock(mutex_);
    const auto gone = [queue](Entry& entry) {
      entry.destroyed = entry.destroyed || entry.queue.get() == queue;
      return entry.destroyed && entry.queue->end().done();
    };
    entries_.erase(std::remove_if(entries_.begin(), entries_.end(), gone), entries_.end());
  }

  /// Queues a task behind whatever the default stream's rules put before it.
  Ticket submit(Queue* queue, std::function<void()> task, Start start) {
    std::unique_lock lock(mutex_);
    std::vector<Ticket> earlier;
    for (const Entry& entry : entries_) {
      Queue* other = entry.queue.get();
      const Queue* named = queue == legacy_ ? other : queue;
      if ((queue == legacy_) != (other == legacy_) && named->flags() == StreamFlags::blocking) {
        if (Ticket end = other->end(); !end.done()) {
          earlier.push_back(std::move(end));
        }
      }
    }
    const bool idle = earlier.empty() && queue->end().done();
    Ticket ticket = queue->append([earlier = std::move(earlier), task = std::move(task)] {
      for (const Ticket& before : earlier) {
        before.run();
      }
      task();
    });
    lock.unlock();
    if (idle && start == Start::if_idle) {
      ticket.run();
    }
    return ticket;
  }

  void run_all() {
    std::vector<Ticket> ends;
    {
      const std::scoped_lock lock(mutex_);
      for (const Entry& entry : entries_) {
        ends.push_back(entry.queue->end());
      }
    }
    for (const Ticket& ticket : ends) {
      ticket.run();
    }
  }

 private:
  struct Entry {
    std::shared_ptr<Queue> queue;
    bool destroyed;
  };

  Queues() = default;

  std::mutex mutex_;
  std::vector<Entry> entries_;
  Queue* legacy_ = create(StreamFlags::blocking, 0);
};

inline Ticket submit(Queue* queue, std::function<void()> task, Start start = Start::late) {
  return Queues::instance().submit(queue, std::move(task), start);
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
