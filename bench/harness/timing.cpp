#include "harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>

namespace bench {
namespace {

/// The first launch and the last wait add about 10 us to a round, which is under 1% of this.
constexpr double round_us = 1500;

int calls_in_round(double call_us) {
  return static_cast<int>(std::ceil(round_us / std::max(call_us, 0.1)));
}

}  // namespace

double time_calls(const std::vector<Call>& calls, int rounds, const pm::Stream& stream) {
  std::size_t next = 0;
  const auto run = [&](int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) {
      next = (next + 1) % calls.size();
      calls[next]();
    }
    stream.synchronize();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    return std::chrono::duration<double, std::micro>(elapsed).count() / count;
  };

  double call_us = run(calls_in_round(run(1)));
  std::vector<double> times(static_cast<std::size_t>(rounds));
  int count = 0;
  // A stall during the warm-up makes the rounds too short, and then they are run again.
  while (2 * count < calls_in_round(call_us)) {
    count = calls_in_round(call_us);
    std::generate(times.begin(), times.end(), [&] { return run(count); });
    std::sort(times.begin(), times.end());
    call_us = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  }
  return call_us;
}

}  // namespace bench
