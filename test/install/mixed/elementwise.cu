#include <pitchmat/elementwise.hpp>

#include "mixed.hpp"

void increment(const Image& image, const pitchmat::Stream& stream) {
  pitchmat::add(image, 1, image, stream);
}
