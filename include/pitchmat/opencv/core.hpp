#pragma once

// What <opencv2/core/cuda.hpp> has: matrices, streams, events, pools and devices, but none of the
// functions whose names OpenCV also uses on the CPU. Defined in implementation/gpu_mat.cuh.

#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/buffer_pool.hpp"
#include "pitchmat/opencv/device.hpp"
#include "pitchmat/opencv/gpu_mat.hpp"
#include "pitchmat/opencv/gpu_mat_nd.hpp"
#include "pitchmat/opencv/host_mem.hpp"
#include "pitchmat/opencv/stream.hpp"
