#pragma once

#include <catch2/catch_test_macros.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "pitchmat/runtime/stream.hpp"

// Not a member: nvcc 13.0 hangs on a Catch2 assertion in a class that CUB's headers follow.
inline void expect_no_wait(bool something_waited_for_the_gate) {
  CHECK_FALSE(something_waited_for_the_gate);
}

/// Holds a stream up until `open`, which fails the test if anything waited for the stream first:
/// such a wait ends after a few seconds instead of hanging. Tag the test [gate].
///
/// On a GPU, launch every kernel and allocate all pinned memory once before closing a gate, since
/// both wait for the device the first time. A gate also holds up other streams' callbacks, and the
/// transfers behind it may hold up other streams' transfers. On the host, a query is a wait.
class Gate {
 public:
  explicit Gate(const pitchmat::Stream& stream) {
    stream.enqueue([state = state_] {
      const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
      while (!state->open && !state->timed_out) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        state->timed_out = std::chrono::steady_clock::now() > deadline;
      }
    });
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { state_->open = true; }

  void open() {
    const bool something_waited_for_the_gate = state_->timed_out;
    state_->open = true;
    expect_no_wait(something_waited_for_the_gate);
  }

 private:
  struct State {
    std::atomic<bool> open{false};
    std::atomic<bool> timed_out{false};
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Makes a stream late, so that a missing wait for it shows on a GPU too.
inline void delay(const pitchmat::Stream& stream, int milliseconds = 20) {
  stream.enqueue([=] { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); });
}
