#pragma once

#include <opencv2/core.hpp>

#include <vector>

#include "opencv/operations/table.hpp"
#include "pitchmat/opencv.hpp"

using Values = std::vector<double>;

/// One row of that type.
inline gpu::GpuMat row_of(int type, const Values& values) {
  cv::Mat host;
  cv::Mat(values).convertTo(host, CV_MAT_DEPTH(type));
  return gpu::GpuMat(host.reshape(CV_MAT_CN(type), 1));
}

/// Every element, in row order.
inline Values values_of(const cv::Mat& mat) {
  return wide(mat).reshape(1, 1);
}

inline Values values_of(const gpu::GpuMat& mat) {
  return values_of(cv::Mat(mat));
}
