#pragma once

// The names that the samples of the OpenCV interface assume.

#include <cstdint>

#include <pitchmat/elementwise.hpp>
#include <pitchmat/opencv.hpp>
#include <pitchmat/runtime/graph.hpp>

namespace pm = pitchmat;
namespace gpu = pitchmat::opencv;
