#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>

#include "pitchmat/backend/host/allocation_registry.hpp"
#include "pitchmat/backend/host/context.hpp"
#include "pitchmat/backend/host/device.hpp"
#include "pitchmat/backend/host/fault.hpp"
#include "pitchmat/backend/host/queues.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

/// The last record of an event: its position in a queue, and the time that the queue got there.
class Marker {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Record {
    Ticket ticket;
    std::shared_ptr<Time> time;
    std::weak_ptr<Recording> recording;  ///< If it was recorded in a capture.
  };

  explicit Marker(bool timed) : timed_(timed) {}

  [[nodiscard]] bool timed() const { return timed_; }

  void set(const Record& record) {
    const std::scoped_lock lock(mutex_);
    record_ = record;
  }

  Record get() {
    const std::scoped_lock lock(mutex_);
    return record_;
  }

 private:
  bool timed_;
  std::mutex mutex_;
  Record record_;
};

using NativeStream = Queue*;
using NativeEvent = Marker*;

inline NativeStream legacy_stream() {
  return Queues::instance().legacy_handle();
}

constexpr bool null_is_per_thread = false;

inline NativeStream create_stream(StreamFlags flags, int priority) {
  need_context();
  may_fail("create stream");
  return Queues::instance().create(current_device(), flags,
                                   std::clamp(priority, greatest_priority, least_priority));
}

inline void destroy_stream(NativeStream stream) noexcept {
  need_context();
  Queues::instance().destroy(stream);
}

inline NativeStream per_thread_stream() {
  return Queues::instance().per_thread_handle();
}

inline StreamFlags stream_flags(NativeStream stream) {
  need_context();
  return stream->flags();
}

inline int stream_priority(NativeStream stream) {
  need_context();
  return stream->priority();
}

/// For tests: how many times this thread has waited for the legacy stream, or for any other.
PITCHMAT_SHARED inline std::size_t& stream_waits(bool legacy) {
  thread_local std::size_t counts[2] = {};
  return counts[legacy ? 1 : 0];
}

inline void synchronize_stream(NativeStream stream) {
  ++stream_waits(stream == legacy_stream());
  refuse_to_record(stream, "synchronize stream");
  (stream == legacy_stream() ? submit(stream, [] {}) : Queues::instance().resolve(stream)->end())
      .run();
}

/// A user's poll runs the queue, or a polling loop would never end.
inline bool query_stream(NativeStream stream) {
  synchronize_stream(stream);
  return true;
}

/// Waiting for an event of a capture joins that capture.
inline void wait_for_event(NativeStream stream, NativeEvent event) {
  need_context();
  const Marker::Record record = event->get();
  if (const std::shared_ptr<Recording> joined = record.recording.lock()) {
    Queues::instance().with_recording(
        stream, [&](auto& recording) { recording = joined->open ? joined : recording; });
  } else if (record.time) {
    refuse_to_record(stream, "wait for event");
    submit(stream, [ticket = record.ticket] { ticket.run(); });
  }
}

inline void enqueue_callback(NativeStream stream, void (*callback)(void*), void* argument) {
  may_fail("enqueue");
  submit(stream, [callback, argument] { callback(argument); });
}

inline NativeEvent create_event(bool timed) {
  need_context();
  may_fail("create event");
  return AllocationRegistry::instance().add(new Marker(timed), current_device());
}

inline void destroy_event(NativeEvent event) noexcept {
  need_context();
  AllocationRegistry::instance().destroy(event);
}

inline void record_event(NativeEvent event, NativeStream stream) {
  if (AllocationRegistry::instance().find(event).device != device_of_stream(stream)) {
    throw DeviceError(failure("record event", "it is another device's"), wrong_device_code);
  }
  if (const auto recording =
          Queues::instance().with_recording(stream, [](auto own) { return own; })) {
    event->set({{}, nullptr, recording});
    return;
  }
  const auto time = std::make_shared<Marker::Time>();
  // An idle stream reaches the event at once, as it does on a device.
  const auto stamp = [time] { *time = std::chrono::steady_clock::now(); };
  event->set({submit(stream, stamp, Start::if_idle), time, {}});
}

inline void synchronize_event(NativeEvent event) {
  need_context();
  event->get().ticket.run();
}

inline bool query_event(NativeEvent event) {
  synchronize_event(event);
  return true;
}

/// For tests: how many times this thread has called `peek_event`.
PITCHMAT_SHARED inline std::size_t& event_polls() {
  thread_local std::size_t count = 0;
  return count;
}

/// The library's own poll. Unlike a user's, it runs no work, since that could hide a missing wait.
inline bool peek_event(NativeEvent event) {
  need_context();
  ++event_polls();
  return event->get().ticket.done();
}

/// Both events have been reached.
inline float elapsed_milliseconds(NativeEvent start, NativeEvent stop) {
  need_context();
  if (!start->timed() || !stop->timed()) {
    throw DeviceError(failure("elapsed time", "an event has no timing"), wrong_device_code);
  }
  if (!start->get().time || !stop->get().time) {
    throw DeviceError(failure("elapsed time", "an event has not been recorded outside a capture"),
                      capture_code);
  }
  return std::chrono::duration<float, std::milli>(*stop->get().time - *start->get().time).count();
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
