#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/stream.hpp"

// Defined in implementation/accumulate.cuh. `dst` is a CV_32F or CV_64F matrix that exists, with
// the source's size and channels. A CV_32S or CV_64F source needs a CV_64F one.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// `dst += src`.
void accumulate(InputArray src, InputOutputArray dst, InputArray mask = cv::noArray(),
                Stream& stream = Stream::Null());

/// `dst += src * src`.
void accumulateSquare(InputArray src, InputOutputArray dst, InputArray mask = cv::noArray(),
                      Stream& stream = Stream::Null());

/// `dst += src1 * src2`.
void accumulateProduct(InputArray src1, InputArray src2, InputOutputArray dst,
                       InputArray mask = cv::noArray(), Stream& stream = Stream::Null());

/// The running average `dst = dst * (1 - alpha) + src * alpha`.
void accumulateWeighted(InputArray src, InputOutputArray dst, double alpha,
                        InputArray mask = cv::noArray(), Stream& stream = Stream::Null());

}  // namespace opencv
PITCHMAT_END_NAMESPACE
