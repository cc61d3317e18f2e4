#pragma once

#include "harness/job.hpp"
#include "harness/workspace.hpp"

// A reduction has no destination frame. Every call writes its few numbers to one small buffer.

namespace bench {

/// Clears that buffer, and notes the depth that the contender being bound will write to it.
std::byte* answer_buffer(Depth depth, const pm::Stream& stream);

/// Compares the buffer, after one call on the first set, with the case's `reduction` of the whole
/// region. Throws `std::runtime_error` with the first wrong number.
void check_answer(const Job& job, const Rotation& rotation, const pm::Stream& stream);

}  // namespace bench
