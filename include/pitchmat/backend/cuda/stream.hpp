#pragma once

#include <cuda_runtime_api.h>

#include "pitchmat/backend/cuda/check.hpp"
#include "pitchmat/backend/cuda/stream_lock.hpp"
#include "pitchmat/backend/cuda/toolkit.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

using NativeStream = cudaStream_t;
using NativeEvent = cudaEvent_t;

inline NativeStream legacy_stream() {
  return cudaStreamLegacy;
}

inline NativeStream per_thread_stream() {
  return cudaStreamPerThread;
}

/// What a null handle means in this file. Not `inline`: one program's files may differ.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr bool null_is_per_thread = true;
#else
constexpr bool null_is_per_thread = false;
#endif

inline NativeStream create_stream(StreamFlags flags, int priority) {
  NativeStream stream = nullptr;
  const unsigned bits = flags == StreamFlags::blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  check(cudaStreamCreateWithPriority(&stream, bits, priority), "create stream");
  return stream;
}

/// Work already queued still runs.
inline void destroy_stream(NativeStream stream) noexcept {
  succeeded(cudaStreamDestroy(stream));
}

inline StreamFlags stream_flags(NativeStream stream) {
  unsigned bits = 0;
  check(cudaStreamGetFlags(stream, &bits), "stream flags");
  return (bits & cudaStreamNonBlocking) != 0 ? StreamFlags::non_blocking : StreamFlags::blocking;
}

inline int stream_priority(NativeStream stream) {
  int priority = 0;
  check(cudaStreamGetPriority(stream, &priority), "stream priority");
  return priority;
}

inline bool query_stream(NativeStream stream) {
  const BesideCapture beside;
  return check_ready(cudaStreamQuery(stream), "query stream");
}

inline void synchronize_stream(NativeStream stream) {
  const BesideCapture beside;
  check(cudaStreamSynchronize(stream), "synchronize stream");
}

inline void wait_for_event(NativeStream stream, NativeEvent event) {
  const StreamLock lock(stream);
  check(cudaStreamWaitEvent(stream, event, 0), "wait for event");
}

inline void enqueue_callback(NativeStream stream, void (*callback)(void*), void* argument) {
  check(cudaLaunchHostFunc(stream, callback, argument), "enqueue");
}

inline NativeEvent create_event(bool timed) {
  NativeEvent event = nullptr;
  check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
        "create event");
  return event;
}

inline void destroy_event(NativeEvent event) noexcept {
  succeeded(cudaEventDestroy(event));
}

inline void record_event(NativeEvent event, NativeStream stream) {
  check(cudaEventRecord(event, stream), "record event");
}

inline bool query_event(NativeEvent event) {
  const BesideCapture beside;
  return check_ready(cudaEventQuery(event), "query event");
}

/// The library's own poll. It differs from `query_event` on the host back end only.
inline bool peek_event(NativeEvent event) {
  return query_event(event);
}

inline void synchronize_event(NativeEvent event) {
  const BesideCapture beside;
  check(cudaEventSynchronize(event), "synchronize event");
}

inline float elapsed_milliseconds(NativeEvent start, NativeEvent stop) {
  const BesideCapture beside;
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop), "elapsed time");
  return milliseconds;
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
