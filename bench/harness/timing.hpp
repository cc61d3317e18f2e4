#pragma once

#include <vector>

#include "harness/case.hpp"

namespace bench {

/// The microseconds that a call takes: wall time to completion over the calls of a round, made back
/// to back and in rotation. The median of that many rounds, after a warm-up.
double time_calls(const std::vector<Call>& calls, int rounds, const pm::Stream& stream);

}  // namespace bench
