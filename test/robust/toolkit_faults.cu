// toolkit_faults hang | initcheck | leak | race
//
// Four faults of CUDA 13.0 with driver 580 that the stress program meets, with no pitchmat in
// them. docs/guarantees.md says what follows from each. Run them to see whether a newer toolkit has
// them:
//
//   compute-sanitizer toolkit_faults hang                          never ends
//   compute-sanitizer --tool initcheck toolkit_faults initcheck    reports bytes that were written
//   toolkit_faults leak                                            prints the bytes for each graph
//   toolkit_faults race                                            crashes, hangs or fails

#include <cuda_runtime.h>
#include <malloc.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>
#include <thread>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "toolkit_faults: %s\n", cudaGetErrorString(status));
    std::_Exit(1);
  }
}

__global__ void nothing() {}

__global__ void write_bytes(unsigned char* bytes) {
  bytes[threadIdx.x] = 7;
}

__global__ void read_bytes(const unsigned char* bytes) {
  if (bytes[threadIdx.x] != 7) {
    __trap();
  }
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

/// Calls `work(index)` on eight threads at once, again and again.
template <class Work>
void on_threads(int rounds, const Work& work) {
  for (int round = 0; round < rounds; ++round) {
    std::array<std::thread, 8> threads;
    for (int index = 0; index < 8; ++index) {
      threads.at(index) = std::thread(work, index);
    }
    for (std::thread& thread : threads) {
      thread.join();
    }
    check(cudaDeviceSynchronize());
    std::fprintf(stderr, "round %d of %d\n", round + 1, rounds);
  }
}

/// A thread that ends destroys its default stream. Under any of the sanitizer's tools that can
/// deadlock with another thread's `cudaStreamCreate`.
void end_threads_while_others_create_streams() {
  on_threads(30, [](int index) {
    nothing<<<1, 1, 0, cudaStreamPerThread>>>();
    for (int i = 0; i < 3 * index; ++i) {
      check(cudaStreamDestroy(new_stream()));
    }
  });
}

/// Each read follows its write on one stream, which other threads use too.
void share_streams_among_threads() {
  constexpr int count = 256;
  const std::array<cudaStream_t, 2> streams{new_stream(), new_stream()};
  on_threads(5, [&](int index) {
    for (int i = 0; i < 10; ++i) {
      cudaStream_t stream = streams.at((index + i) % 2);
      unsigned char* bytes = nullptr;
      check(cudaMalloc(&bytes, count));
      write_bytes<<<1, count, 0, stream>>>(bytes);
      read_bytes<<<1, count, 0, stream>>>(bytes);
    }
  });
}

cudaGraphExec_t new_graph(bool with_user_object) {
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  nothing<<<1, 1, 0, stream>>>();
  nothing<<<1, 1, 0, stream>>>();
  check(cudaStreamEndCapture(stream, &graph));
  if (with_user_object) {
    cudaUserObject_t object = nullptr;
    check(cudaUserObjectCreate(&object, stream, [](void*) {}, 1, cudaUserObjectNoDestructorSync));
    check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  }
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
  return executable;
}

void measure_heap_for_each_graph() {
  constexpr int graphs = 2000;
  cudaStream_t stream = new_stream();
  for (const bool with_user_object : {false, true}) {
    const auto heap_after_more = [&] {
      for (int i = 0; i < graphs; ++i) {
        cudaGraphExec_t graph = new_graph(with_user_object);
        check(cudaGraphLaunch(graph, stream));
        check(cudaGraphExecDestroy(graph));
      }
      check(cudaDeviceSynchronize());
      return static_cast<double>(mallinfo2().uordblks);
    };
    const double warm = heap_after_more();
    std::printf("%s a user object: %.0f bytes\n", with_user_object ? "with" : "without",
                (heap_after_more() - warm) / graphs);
  }
}

/// Threads move between two streams, each ordering its own work by an event. With a mutex round
/// `cudaGraphLaunch` and `cudaStreamWaitEvent` this runs to its end.
void launch_graphs_beside_waits() {
  const std::array<cudaStream_t, 2> streams{new_stream(), new_stream()};
  on_threads(100, [&](int /*index*/) {
    std::mt19937 random(std::random_device{}());
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    cudaStream_t stream = streams[0];
    const auto next_stream = [&] {
      check(cudaEventRecord(event, stream));
      stream = streams.at(random() % 2);
      check(cudaStreamWaitEvent(stream, event));
      return stream;
    };
    for (int step = 0; step < 400; ++step) {
      next_stream();
      const auto choice = random() % 20;
      if (choice < 5) {
        cudaGraphExec_t graph = new_graph(true);
        for (auto launches = 1 + (random() % 3); launches != 0; --launches) {
          check(cudaGraphLaunch(graph, next_stream()));
        }
        check(cudaGraphExecDestroy(graph));
      } else if (choice < 7) {
        void* memory = nullptr;
        check(cudaMallocAsync(&memory, 256, stream));
        nothing<<<1, 1, 0, stream>>>();
        check(cudaFreeAsync(memory, stream));
      } else if (choice == 7) {
        check(cudaLaunchHostFunc(stream, [](void*) {}, nullptr));
      } else if (choice == 8) {
        check(cudaStreamSynchronize(stream));
      } else {
        nothing<<<1, 1, 0, stream>>>();
      }
    }
    check(cudaEventDestroy(event));
  });
}

}  // namespace

int main(int count, char** words) {
  const std::string_view fault = count == 2 ? words[1] : "";
  if (fault == "hang") {
    end_threads_while_others_create_streams();
  } else if (fault == "initcheck") {
    share_streams_among_threads();
  } else if (fault == "leak") {
    measure_heap_for_each_graph();
  } else if (fault == "race") {
    launch_graphs_beside_waits();
  } else {
    std::fputs("usage: toolkit_faults hang | initcheck | leak | race\n", stderr);
    return 2;
  }
}
