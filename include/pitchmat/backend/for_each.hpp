#pragma once

// backend::for_each(function, count, stream) queues function(index) for every 64-bit index below
// count, in any order.

#ifdef PITCHMAT_HOST_BACKEND
#include "pitchmat/backend/host/for_each.hpp"
#elif defined(__CUDACC__)
#include "pitchmat/backend/cuda/for_each.hpp"
#else
#error "pitchmat: operations need nvcc; use a .cu file, or define PITCHMAT_HOST_BACKEND"
#endif
