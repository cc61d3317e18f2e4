#pragma once

// The interface of cv::cuda, for a stock OpenCV: write `namespace gpu = pitchmat::opencv;` and
// rename `cv::cuda::` to `gpu::`. This header is plain C++ and needs only OpenCV's core module. One
// .cu file of the program includes <pitchmat/opencv/implementation.cuh>.

#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/buffer_pool.hpp"
#include "pitchmat/opencv/device.hpp"
#include "pitchmat/opencv/gpu_mat.hpp"
#include "pitchmat/opencv/gpu_mat_nd.hpp"
#include "pitchmat/opencv/host_mem.hpp"
#include "pitchmat/opencv/operations.hpp"
#include "pitchmat/opencv/stream.hpp"
