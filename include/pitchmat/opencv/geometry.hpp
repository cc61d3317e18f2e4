#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/stream.hpp"

// Defined in implementation/geometry.cuh. These take any type.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// Rows become columns.
void transpose(InputArray src1, OutputArray dst, Stream& stream = Stream::Null());

/// Swaps top and bottom if `flipCode` is 0, left and right if it is positive, and else both.
void flip(InputArray src, OutputArray dst, int flipCode, Stream& stream = Stream::Null());

/// The image with margins, filled as `borderType` says. A region's parent is never read.
void copyMakeBorder(InputArray src, OutputArray dst, int top, int bottom, int left, int right,
                    int borderType, const cv::Scalar& value = cv::Scalar(),
                    Stream& stream = Stream::Null());

}  // namespace opencv
PITCHMAT_END_NAMESPACE
