#pragma once

#include "harness/job.hpp"
#include "harness/workspace.hpp"

namespace bench {

/// Compares the first set's destination, after one call, with the case's reference. It samples the
/// first and last rows, a few between and the row after the frame, each at both ends and at
/// intervals; outside the region and the mask nothing may have changed. Throws
/// `std::runtime_error` with the first wrong element.
void check_result(const Job& job, const Rotation& rotation, const pm::Stream& stream);

}  // namespace bench
