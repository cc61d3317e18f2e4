#pragma once

// The part of the seam that only the OpenCV interface needs.

#ifdef PITCHMAT_HOST_BACKEND
#include "pitchmat/backend/host/extras.hpp"
#else
#include "pitchmat/backend/cuda/extras.hpp"
#endif
