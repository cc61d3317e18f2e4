#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/stream.hpp"

// Defined in implementation/statistics.cuh. A function with no stream parameter blocks. Sources
// have any depth. Where an answer has a number for each channel, they have up to four channels. Of
// no values, every answer is 0 and every location -1.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// The sum of each channel.
cv::Scalar sum(InputArray src, InputArray mask = cv::noArray());

/// Stores `sum` as one CV_64F pixel.
void calcSum(InputArray src, OutputArray dst, InputArray mask = cv::noArray(),
             Stream& stream = Stream::Null());

/// The sum of each channel's absolute values.
cv::Scalar absSum(InputArray src, InputArray mask = cv::noArray());

/// Stores `absSum` as one CV_64F pixel.
void calcAbsSum(InputArray src, OutputArray dst, InputArray mask = cv::noArray(),
                Stream& stream = Stream::Null());

/// The sum of each channel's squares.
cv::Scalar sqrSum(InputArray src, InputArray mask = cv::noArray());

/// Stores `sqrSum` as one CV_64F pixel.
void calcSqrSum(InputArray src, OutputArray dst, InputArray mask = cv::noArray(),
                Stream& stream = Stream::Null());

/// How many values of all channels are not zero, saturated.
int countNonZero(InputArray src);

/// Stores that count as one CV_32S element.
void countNonZero(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

/// `cv::NORM_INF`, `cv::NORM_L1` or `cv::NORM_L2`, of all channels together.
double norm(InputArray src1, int normType, InputArray mask = cv::noArray());

/// Stores that norm as one CV_64F element, or for `cv::NORM_INF` in the depth of `findMinMax`.
void calcNorm(InputArray src, OutputArray dst, int normType, InputArray mask = cv::noArray(),
              Stream& stream = Stream::Null());

/// The norm of `src1 - src2`, which does not saturate.
double norm(InputArray src1, InputArray src2, int normType = cv::NORM_L2);

/// Stores that norm as one element: CV_32S for the `cv::NORM_INF` or `cv::NORM_L1` of CV_8UC1
/// images, and else CV_64F.
void calcNormDiff(InputArray src1, InputArray src2, OutputArray dst, int normType = cv::NORM_L2,
                  Stream& stream = Stream::Null());

/// The least and the greatest value of all channels. Either pointer may be null.
void minMax(InputArray src, double* minVal, double* maxVal, InputArray mask = cv::noArray());

/// Stores those two in a row: as CV_32S for integers, CV_64F for CV_64F, and else CV_32F.
void findMinMax(InputArray src, OutputArray dst, InputArray mask = cv::noArray(),
                Stream& stream = Stream::Null());

/// The extremes of one channel, and where each first occurs. Any pointer may be null.
void minMaxLoc(InputArray src, double* minVal, double* maxVal, cv::Point* minLoc, cv::Point* maxLoc,
               InputArray mask = cv::noArray());

/// Stores the extremes in a column, in the depth of `findMinMax`, and their places in a CV_32S
/// column, each as `y * cols + x`.
void findMinMaxLoc(InputArray src, OutputArray minMaxVals, OutputArray loc,
                   InputArray mask = cv::noArray(), Stream& stream = Stream::Null());

/// The mean and the standard deviation of each channel.
void meanStdDev(InputArray mtx, cv::Scalar& mean, cv::Scalar& stddev);
void meanStdDev(InputArray src, cv::Scalar& mean, cv::Scalar& stddev, InputArray mask);

/// Stores them as a row of two CV_64F pixels: the mean, then the deviation.
void meanStdDev(InputArray mtx, OutputArray dst, Stream& stream = Stream::Null());
void meanStdDev(InputArray src, OutputArray dst, InputArray mask, Stream& stream = Stream::Null());

/// Scales so that the norm is `alpha`, or with `cv::NORM_MINMAX` so that the values span `alpha` to
/// `beta`. Pixels that a mask leaves out are not measured, and become 0.
void normalize(InputArray src, OutputArray dst, double alpha, double beta, int norm_type, int dtype,
               InputArray mask = cv::noArray(), Stream& stream = Stream::Null());

}  // namespace opencv
PITCHMAT_END_NAMESPACE
