#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>

#include "pitchmat/backend/host/device.hpp"
#include "pitchmat/backend/host/queue.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

/// The last record of an event: its place in a queue, and the time that the queue got there.
class Marker {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Record {
    Ticket ticket;
    std::shared_ptr<Time> time;
  };

  void set(const Record& record) {
    const std::scoped_lock lock(mutex_);
    record_ = record;
  }

  Record get() {
    const std::scoped_lock lock(mutex_);
    return record_;
  }

 private:
  std::mutex mutex_;
  Record record_;
};

using NativeStream = Queue*;
using NativeEvent = Marker*;

inline NativeStream legacy_stream() {
  return Queues::instance().legacy();
}

inline NativeStream null_stream() {
  return legacy_stream();
}

inline NativeStream create_stream(StreamFlags flags, int priority) {
  return Queues::instance().create(flags, std::clamp(priority, greatest_priority, least_priority));
}

inline void destroy_stream(NativeStream stream) noexcept {
  Queues::instance().destroy(stream);
}

PITCHMAT_SHARED inline NativeStream per_thread_stream() {
  thread_local const std::unique_ptr<Queue, void (*)(NativeStream)> stream(
      create_stream(StreamFlags::blocking, 0), destroy_stream);
  return stream.get();
}

inline int device_of_stream(NativeStream /*stream*/) {
  return current_device();
}

inline StreamFlags stream_flags(NativeStream stream) {
  return stream->flags();
}

inline int stream_priority(NativeStream stream) {
  return stream->priority();
}

inline void synchronize_stream(NativeStream stream) {
  (stream == legacy_stream() ? submit(stream, [] {}) : stream->end()).run();
}

/// A user's poll runs the queue, or a polling loop would never end.
inline bool query_stream(NativeStream stream) {
  synchronize_stream(stream);
  return true;
}

inline void wait_for_event(NativeStream stream, NativeEvent event) {
  submit(stream, [ticket = event->get().ticket] { ticket.run(); });
}

inline void enqueue_callback(NativeStream stream, void (*callback)(void*), void* argument) {
  submit(stream, [callback, argument] { callback(argument); });
}

inline NativeEvent create_event(bool /*timed*/) {
  return new Marker;
}

inline void destroy_event(NativeEvent event) noexcept {
  delete event;
}

inline void record_event(NativeEvent event, NativeStream stream) {
  const auto time = std::make_shared<Marker::Time>();
  // An idle stream reaches the event at once, as it does on a device.
  const auto stamp = [time] { *time = std::chrono::steady_clock::now(); };
  event->set({submit(stream, stamp, Start::if_idle), time});
}

inline void synchronize_event(NativeEvent event) {
  event->get().ticket.run();
}

inline bool query_event(NativeEvent event) {
  synchronize_event(event);
  return true;
}

/// The library's own poll runs nothing, so that it hides no missing wait.
inline bool peek_event(NativeEvent event) {
  return event->get().ticket.done();
}

/// Both events have been recorded and reached.
inline float elapsed_milliseconds(NativeEvent start, NativeEvent stop) {
  return std::chrono::duration<float, std::milli>(*stop->get().time - *start->get().time).count();
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
