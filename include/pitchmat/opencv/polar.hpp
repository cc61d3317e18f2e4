#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/stream.hpp"

// Defined in implementation/polar.cuh. Sources are CV_32F, and for polarToCart CV_64F too. `xy` and
// `magnitudeAngle` have two channels. Angles run from 0 up to, but not including, a turn.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// The length of each vector.
void magnitude(InputArray x, InputArray y, OutputArray magnitude, Stream& stream = Stream::Null());
void magnitude(InputArray xy, OutputArray magnitude, Stream& stream = Stream::Null());

/// The square of the length of each vector.
void magnitudeSqr(InputArray x, InputArray y, OutputArray magnitude,
                  Stream& stream = Stream::Null());
void magnitudeSqr(InputArray xy, OutputArray magnitude, Stream& stream = Stream::Null());

/// The angle of each vector.
void phase(InputArray x, InputArray y, OutputArray angle, bool angleInDegrees = false,
           Stream& stream = Stream::Null());
void phase(InputArray xy, OutputArray angle, bool angleInDegrees = false,
           Stream& stream = Stream::Null());

/// The length and the angle of each vector.
void cartToPolar(InputArray x, InputArray y, OutputArray magnitude, OutputArray angle,
                 bool angleInDegrees = false, Stream& stream = Stream::Null());
void cartToPolar(InputArray xy, OutputArray magnitude, OutputArray angle,
                 bool angleInDegrees = false, Stream& stream = Stream::Null());
void cartToPolar(InputArray xy, OutputArray magnitudeAngle, bool angleInDegrees = false,
                 Stream& stream = Stream::Null());

/// The vectors with these lengths and angles. An empty `magnitude` stands for 1.
void polarToCart(InputArray magnitude, InputArray angle, OutputArray x, OutputArray y,
                 bool angleInDegrees = false, Stream& stream = Stream::Null());
void polarToCart(InputArray magnitude, InputArray angle, OutputArray xy,
                 bool angleInDegrees = false, Stream& stream = Stream::Null());
void polarToCart(InputArray magnitudeAngle, OutputArray xy, bool angleInDegrees = false,
                 Stream& stream = Stream::Null());

}  // namespace opencv
PITCHMAT_END_NAMESPACE
