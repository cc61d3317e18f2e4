#pragma once

#include <cstddef>
#include <vector>

#include "harness/case.hpp"

namespace bench {

/// Times one contender in rounds: wall time to completion over calls made back to back.
class Timer {
 public:
  Timer() = default;

  /// Warms the calls up. Timers on the same buffers share `next_set`, so that none finds in the
  /// cache what another has just used.
  Timer(std::vector<Call> calls, std::size_t& next_set, const pm::Stream& stream);

  void run_round();

  /// The microseconds of a call, as the median of the rounds.
  [[nodiscard]] double median_us() const;

  /// The uses of `operator new` in a call, as the mean of all the rounds.
  [[nodiscard]] double heap_allocations() const {
    return static_cast<double>(heap_allocations_) / static_cast<double>(calls_made_);
  }

 private:
  double run_for(double us);

  std::vector<Call> calls_;
  std::size_t* next_set_ = nullptr;
  const pm::Stream* stream_ = nullptr;
  double fastest_us_ = 1e9;
  std::vector<double> rounds_;
  std::size_t calls_made_ = 0;
  std::size_t heap_allocations_ = 0;
};

}  // namespace bench
