#pragma once

#include <opencv2/core.hpp>

#include "harness/image.hpp"

namespace bench {

/// An image as a `cv::Mat` or a `GpuMat`; empty for an operand that the case lacks.
template <class Matrix>
Matrix matrix_over(const Image& image) {
  if (image.data == nullptr) {
    return Matrix();
  }
  constexpr int depths[] = {CV_8U, CV_16U, CV_32F, CV_64F};
  const int type = CV_MAKETYPE(depths[static_cast<int>(image.format.depth)], image.format.channels);
  return Matrix(image.size.height, image.size.width, type, static_cast<void*>(image.data),
                image.pitch);
}

template <class Matrix>
PerOperand<Matrix> matrices_over(const Images& images) {
  return {matrix_over<Matrix>(images.a), matrix_over<Matrix>(images.b),
          matrix_over<Matrix>(images.mask), matrix_over<Matrix>(images.out)};
}

}  // namespace bench
