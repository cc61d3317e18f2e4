#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "pitchmat/backend/cuda/check.hpp"
#include "pitchmat/backend/cuda/stream_lock.hpp"
#include "pitchmat/backend/cuda/toolkit.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail::backend {

using NativeGraphExec = cudaGraphExec_t;

inline CaptureState capture_state(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t result = cudaStreamIsCapturing(stream, &status);
  if (!succeeded(result) && result == cudaErrorStreamCaptureImplicit) {
    return CaptureState::blocked;
  }
  check(result, "use stream");
  if (status == cudaStreamCaptureStatusNone) {
    return CaptureState::none;
  }
  return status == cudaStreamCaptureStatusActive ? CaptureState::active : CaptureState::failed;
}

/// Tells the active capture that a stream is in from every other in the process.
inline std::uint64_t capture_id(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, &id), "capture");
  return id;
}

/// Calls `destroy(object)` once the graph that the stream is captured into, its copies and their
/// launches are all over, or at once on failure. It may run on a thread of the driver's.
inline void attach_to_capture(cudaStream_t stream, void* object, void (*destroy)(void*)) {
  cudaUserObject_t user = nullptr;
  const cudaError_t created =
      cudaUserObjectCreate(&user, object, destroy, 1, cudaUserObjectNoDestructorSync);
  if (created != cudaSuccess) {
    destroy(object);
  }
  check(created, "capture");
  cudaGraph_t graph = nullptr;
  cudaError_t result = get_capture_graph(stream, graph);
  if (result == cudaSuccess) {
    result = cudaGraphRetainUserObject(graph, user);
  }
  succeeded(cudaUserObjectRelease(user));
  check(result, "capture");
}

inline void begin_capture(cudaStream_t stream) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "begin capture");
}

inline void abandon_capture(cudaStream_t stream) noexcept {
  cudaGraph_t graph = nullptr;
  if (succeeded(cudaStreamEndCapture(stream, &graph))) {
    succeeded(cudaGraphDestroy(graph));
  }
}

inline NativeGraphExec end_capture(cudaStream_t stream) {
  const BesideCapture beside;
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph), "end capture");
  NativeGraphExec executable = nullptr;
  const cudaError_t result = cudaGraphInstantiateWithFlags(&executable, graph, 0);
  succeeded(cudaGraphDestroy(graph));
  check(result, "instantiate");
  return executable;
}

inline void launch_graph(NativeGraphExec graph, cudaStream_t stream) {
  const StreamLock lock(stream);
  check(cudaGraphLaunch(graph, stream), "launch");
}

/// Launches already queued still run.
inline void destroy_graph(NativeGraphExec graph) noexcept {
  const BesideCapture beside;
  succeeded(cudaGraphExecDestroy(graph));
}

}  // namespace detail::backend
PITCHMAT_END_NAMESPACE
