#pragma once

#include <cstdint>

#include <pitchmat/memory/mat.hpp>

pitchmat::Mat<std::uint8_t> brighten(const pitchmat::Mat<std::uint8_t>& image);
