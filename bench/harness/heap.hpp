#pragma once

#include <cstddef>

namespace bench {

/// How often this thread has called `operator new`, which the benchmark replaces.
std::size_t heap_allocations_so_far();

}  // namespace bench
