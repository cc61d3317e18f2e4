#include "brighten.hpp"

#include <pitchmat/elementwise.hpp>

pitchmat::Mat<std::uint8_t> brighten(const pitchmat::Mat<std::uint8_t>& image) {
  pitchmat::Mat<std::uint8_t> result;
  pitchmat::evaluate(image * 2 + 1, result);
  return result;
}
