#include "harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "harness/heap.hpp"

namespace bench {
namespace {

/// The first launch and the last wait add about 10 us to a round, which is under 1% of this.
constexpr double round_us = 1200;

}  // namespace

Timer::Timer(std::vector<Call> calls, std::size_t& next_set, const pm::Stream& stream)
    : calls_(std::move(calls)), next_set_(&next_set), stream_(&stream) {
  run_for(1);
  run_for(round_us / 2);
  calls_made_ = 0;
  heap_allocations_ = 0;
}

void Timer::run_round() {
  rounds_.push_back(run_for(round_us));
}

double Timer::median_us() const {
  std::vector<double> times = rounds_;
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

double Timer::run_for(double us) {
  // By the fastest run so far, so that a stall does not make the later rounds too short.
  const auto count = static_cast<int>(std::ceil(us / std::max(fastest_us_, 0.02)));
  const std::size_t heap_before = heap_allocations_so_far();
  std::size_t set = *next_set_ % calls_.size();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) {
    set = set + 1 == calls_.size() ? 0 : set + 1;
    calls_[set]();
  }
  heap_allocations_ += heap_allocations_so_far() - heap_before;
  stream_->synchronize();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  *next_set_ = set;
  calls_made_ += count;
  fastest_us_ = std::min(fastest_us_, time.count() / count);
  return time.count() / count;
}

}  // namespace bench
