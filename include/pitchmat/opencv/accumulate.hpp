#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/stream.hpp"

// Defined in implementation/accumulate.cuh. `dst` is a CV_32F or CV_64F matrix that exists, with
// the source's size and channels. A CV_32S or CV_64F source needs a CV_64F one.
//
// The forms without a stream are templates so that they lose a tie: an unqualified call on host
// arrays, which never meant cv::cuda, still goes to OpenCV's function for the CPU.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// `dst += src`.
void accumulate(InputArray src, InputOutputArray dst, InputArray mask, Stream& stream);
template <class = void>
void accumulate(InputArray src, InputOutputArray dst, InputArray mask = cv::noArray()) {
  accumulate(src, dst, mask, Stream::Null());
}

/// `dst += src * src`.
void accumulateSquare(InputArray src, InputOutputArray dst, InputArray mask, Stream& stream);
template <class = void>
void accumulateSquare(InputArray src, InputOutputArray dst, InputArray mask = cv::noArray()) {
  accumulateSquare(src, dst, mask, Stream::Null());
}

/// `dst += src1 * src2`.
void accumulateProduct(InputArray src1, InputArray src2, InputOutputArray dst, InputArray mask,
                       Stream& stream);
template <class = void>
void accumulateProduct(InputArray src1, InputArray src2, InputOutputArray dst,
                       InputArray mask = cv::noArray()) {
  accumulateProduct(src1, src2, dst, mask, Stream::Null());
}

/// The running average `dst = dst * (1 - alpha) + src * alpha`.
void accumulateWeighted(InputArray src, InputOutputArray dst, double alpha, InputArray mask,
                        Stream& stream);
template <class = void>
void accumulateWeighted(InputArray src, InputOutputArray dst, double alpha,
                        InputArray mask = cv::noArray()) {
  accumulateWeighted(src, dst, alpha, mask, Stream::Null());
}

}  // namespace opencv
PITCHMAT_END_NAMESPACE
