// The driver never gets a wait for an event during a graph's launch on the same stream. This file
// stands in for the CUDA runtime, so it needs no GPU.

#include <cuda_runtime_api.h>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <chrono>
#include <functional>
#include <future>

#include "pitchmat/backend/cuda/graph.hpp"
#include "pitchmat/backend/cuda/stream.hpp"

namespace {

namespace backend = pitchmat::detail::backend;
using namespace std::chrono_literals;

/// What the driver does in `cudaGraphLaunch`.
std::function<cudaError_t()>& during_launch() {
  static std::function<cudaError_t()> work;
  return work;
}

cudaStream_t stream_number(int index) {
  static std::array<int, 2> streams{};
  return reinterpret_cast<cudaStream_t>(&streams.at(index));
}

/// Whether another thread's wait gets through the driver while a launch stays there for `stay`.
/// The wait has to end afterwards in any case.
bool overlap(cudaStream_t launching, cudaStream_t waiting, std::chrono::milliseconds stay) {
  std::future<void> wait;
  bool overlapped = false;
  during_launch() = [&] {
    wait = std::async(std::launch::async, backend::wait_for_event, waiting, nullptr);
    overlapped = wait.wait_for(stay) == std::future_status::ready;
    return cudaSuccess;
  };
  backend::launch_graph(nullptr, launching);
  wait.get();
  return overlapped;
}

}  // namespace

cudaError_t cudaGraphLaunch(cudaGraphExec_t /*graphExec*/, cudaStream_t /*stream*/) {
  return during_launch()();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t /*event*/,
                                unsigned /*flags*/) {
  return cudaSuccess;
}

TEST_CASE("a wait for an event keeps clear of a graph's launch on the same stream") {
  CHECK_FALSE(overlap(stream_number(0), stream_number(0), 100ms));
}

TEST_CASE("the legacy stream counts as the same as any other") {
  CHECK_FALSE(overlap(cudaStreamLegacy, stream_number(0), 100ms));
  CHECK_FALSE(overlap(cudaStreamPerThread, cudaStreamLegacy, 100ms));
}

TEST_CASE("a launch that blocks holds up no other stream") {
  CHECK(overlap(stream_number(0), stream_number(1), 10s));
  CHECK(overlap(cudaStreamPerThread, cudaStreamPerThread, 10s));
}

TEST_CASE("a launch that fails leaves its stream free") {
  during_launch() = [] { return cudaErrorUnknown; };
  CHECK_THROWS_AS(backend::launch_graph(nullptr, stream_number(0)), pitchmat::DeviceError);
  CHECK(overlap(stream_number(1), stream_number(0), 10s));
}
