#pragma once

// The interface of cv::cuda, for a stock OpenCV: write `namespace gpu = pitchmat::opencv;` and
// rename `cv::cuda::` to `gpu::`. This header is plain C++ and needs only OpenCV's core module. One
// .cu file of the program includes <pitchmat/opencv/implementation.cuh>.

#include "pitchmat/opencv/core.hpp"
#include "pitchmat/opencv/operations.hpp"
