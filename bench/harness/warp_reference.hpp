#pragma once

#include <array>
#include <cstdint>

#include "harness/filter_reference.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/memory/mat.hpp"

// The warp cases' geometry, and their results as scalar loops that share no code with the
// library's.

namespace bench::warps {

/// The numbers are those of OpenCV's and pitchmat's interpolations.
enum class Kernel : std::uint8_t { linear = 1, cubic = 2, area = 3 };

/// `sharpness` is a cubic's coefficient.
LazyImage resize(const LazyImage& image, pitchmat::Size size, Kernel kernel,
                 double sharpness = -0.75);

LazyImage pyramid_down(const LazyImage& image);

/// The rows of the matrix that takes a pixel of an image, turned about its middle, to its source.
std::array<std::array<double, 3>, 2> turn_back(pitchmat::Size size, double degrees);

// These blend linearly, with pixels of the value `outside` round the image.
LazyImage turn(const LazyImage& image, double degrees, double outside);
LazyImage undistort(const LazyImage& image, double outside);

/// The two maps of `undistort` on the device. Each set of buffers has its own.
struct Maps {
  Maps(pitchmat::Size size, const pitchmat::Stream& stream);

  pitchmat::Mat<float> x;
  pitchmat::Mat<float> y;
};

}  // namespace bench::warps
