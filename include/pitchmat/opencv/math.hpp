#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/stream.hpp"

// Defined in implementation/math.cuh. The result has the source's type.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// The square root.
void sqrt(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

/// e to the power of each value.
void exp(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

/// The natural logarithm.
void log(InputArray src, OutputArray dst, Stream& stream = Stream::Null());

/// Each value to a power. A negative value keeps its sign under an odd whole power.
void pow(InputArray src, double power, OutputArray dst, Stream& stream = Stream::Null());

}  // namespace opencv
PITCHMAT_END_NAMESPACE
