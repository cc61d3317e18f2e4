#pragma once

#include <cstddef>
#include <map>
#include <tuple>

#include "harness/job.hpp"
#include "harness/workspace.hpp"

namespace bench {

/// Checks and times contenders, all on one stream.
class Meter {
 public:
  /// With no rounds, results are checked and every time is 0.
  Meter(std::size_t rotation_bytes, int rounds) : workspace_(rotation_bytes), rounds_(rounds) {}

  /// Microseconds a call. Throws if the contender fails or its result is wrong.
  double measure(const Job& job, const Contender& contender);

  /// The microseconds of the driver's flat copies that move the job's bytes, measured in the same
  /// way: on the device, or if the job crosses the bus, from and to pinned memory.
  double limit(const Job& job);

  [[nodiscard]] const pm::Stream& stream() const { return stream_; }

 private:
  double measure_on(const OwnBuffers& buffers, const Contender& contender);
  double flat_copy(Memory from, Memory to, std::size_t bytes);

  pm::Stream stream_;
  Workspace workspace_;
  int rounds_;
  std::map<std::tuple<Memory, Memory, int>, double> flat_copies_;
};

}  // namespace bench
