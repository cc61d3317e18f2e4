#include "support/depth.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace {

int bias_of(const Depth& depth) {
  return (1 << ((8 * depth.bytes) - 2 - depth.fraction_bits)) - 1;
}

int exponent_of(const Depth& depth, double value) {
  return std::max(value == 0 ? -9999 : std::ilogb(value), 1 - bias_of(depth));
}

}  // namespace

double Depth::highest() const {
  return is_integer() ? std::ldexp(1, (8 * bytes) - (is_signed ? 1 : 0)) - 1
                      : std::ldexp(2 - std::ldexp(1, -fraction_bits), bias_of(*this));
}

double Depth::lowest() const {
  return is_signed ? -highest() - (is_integer() ? 1 : 0) : 0;
}

double Depth::spacing(double value) const {
  return is_integer() ? 1 : std::ldexp(1, exponent_of(*this, value) - fraction_bits);
}

double Depth::stored(double value) const {
  if (is_integer()) {
    return std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), lowest(), highest()) + 0.0;
  }
  if (!std::isfinite(value)) {
    return value;
  }
  const double nearest = std::nearbyint(value / spacing(value)) * spacing(value);
  return std::abs(nearest) > highest() ? std::copysign(HUGE_VAL, value) : nearest;
}

double Depth::decode(const u8* from) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, from, static_cast<std::size_t>(bytes));
  const std::uint64_t top = std::uint64_t{1} << ((8 * bytes) - 1);
  const bool negative = is_signed && (bits & top) != 0;
  if (is_integer()) {
    return static_cast<double>(bits) - (negative ? 2 * static_cast<double>(top) : 0);
  }
  const std::uint64_t one = std::uint64_t{1} << fraction_bits;
  const auto field = static_cast<int>((bits & (top - 1)) >> fraction_bits);
  const auto significand = static_cast<double>((bits & (one - 1)) | (field == 0 ? 0 : one));
  double size = std::ldexp(significand, std::max(field, 1) - bias_of(*this) - fraction_bits);
  if (field == (2 * bias_of(*this)) + 1) {
    size = (bits & (one - 1)) == 0 ? HUGE_VAL : std::nan("");
  }
  return negative ? -size : size;
}

void Depth::encode(double value, u8* to) const {
  value = stored(value);
  std::uint64_t bits = 0;
  if (is_integer()) {
    bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
  } else if (std::isfinite(value)) {
    bits = (static_cast<std::uint64_t>(exponent_of(*this, value) + bias_of(*this) - 1)
            << fraction_bits) +
           static_cast<std::uint64_t>(std::abs(value) / spacing(value));
  } else {
    bits = (static_cast<std::uint64_t>((4 * bias_of(*this)) + 2 + (std::isnan(value) ? 1 : 0)))
           << (fraction_bits - 1);
  }
  if (!is_integer() && std::signbit(value)) {
    bits |= std::uint64_t{1} << ((8 * bytes) - 1);
  }
  std::memcpy(to, &bits, static_cast<std::size_t>(bytes));
}
