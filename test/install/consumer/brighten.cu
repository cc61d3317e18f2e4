#include "brighten.hpp"

#include <pitchmat/ops/arithmetic.hpp>

pitchmat::Mat<std::uint8_t> brighten(const pitchmat::Mat<std::uint8_t>& image) {
  pitchmat::Mat<std::uint8_t> result;
  pitchmat::add(image * 2, 1, result);
  return result;
}
