#pragma once

// Two .cu files and a .cpp that share a matrix. scripts/check_headers.py builds them with each
// compiler and standard.

#include <cstdint>

#include <pitchmat/memory/mat.hpp>

using Image = pitchmat::Mat<std::int32_t>;

/// Adds 1 to each pixel.
void increment(const Image& image, const pitchmat::Stream& stream);

/// Adds 1 to each pixel, negates the middle two with Thrust, and returns the sum.
double negate_and_sum(const Image& image, const pitchmat::Stream& stream);
