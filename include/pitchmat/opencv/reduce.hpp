#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/stream.hpp"

// The reductions whose result is an image. Defined in implementation/reduce.cuh.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// Reduces to one row if `dim` is 0, or one column if it is 1, by `cv::REDUCE_SUM`,
/// `cv::REDUCE_AVG`, `cv::REDUCE_MAX` or `cv::REDUCE_MIN`. The result is saturated to `dtype`; -1
/// is the source's.
void reduce(InputArray mtx, OutputArray vec, int dim, int reduceOp, int dtype = -1,
            Stream& stream = Stream::Null());

/// The CV_32S integral of a CV_8UC1 image, one row and one column larger. Sums wrap at 32 bits.
void integral(InputArray src, OutputArray sum, Stream& stream = Stream::Null());

/// The CV_64F integral of the squares of a CV_8UC1 image.
void sqrIntegral(InputArray src, OutputArray sqsum, Stream& stream = Stream::Null());

/// From those two integrals, the CV_32F deviation inside `rect` moved to each pixel. The result has
/// their size, and is 0 where the window would leave the image.
void rectStdDev(InputArray src, InputArray sqr, OutputArray dst, cv::Rect rect,
                Stream& stream = Stream::Null());

}  // namespace opencv
PITCHMAT_END_NAMESPACE
