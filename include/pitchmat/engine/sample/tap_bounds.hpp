#pragma once

#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/meta.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Bounds on the source's pixels that a pixel of the result reads along one direction. They are in
/// fixed point with 32 bits of fraction, and far cheaper to find than the taps.
class TapBounds {
 public:
  /// Pixel i reads from floor(i * scale + before) to floor(i * scale + after).
  TapBounds(double scale, double before, double after)
      : step_(fixed(scale)), before_(fixed(before)), after_(fixed(after)) {}

  /// The same with room for the rounding of any of `length` positions.
  static TapBounds widened(double scale, double before, double after, int length) {
    const double error = (length + 4.0) * 0x1p-32 * greatest(scale, 1.0);
    return {scale, before - error, after + error};
  }

  [[nodiscard]] PITCHMAT_HD int first(int index) const { return at(index, before_); }
  [[nodiscard]] PITCHMAT_HD int last(int index) const { return at(index, after_); }

  /// The most pixels that a run of `count` reads.
  [[nodiscard]] int most(int count) const {
    return rounded_up(((count - 1) * step_) + after_ - before_) + 1;
  }

  /// The most by which `first` moves on in `count` pixels.
  [[nodiscard]] int advance(int count) const { return rounded_up(count * step_); }

 private:
  static std::int64_t fixed(double value) { return static_cast<std::int64_t>(value * 0x1p32); }

  static int rounded_up(std::int64_t value) { return static_cast<int>((value + 0xFFFFFFFF) >> 32); }

  [[nodiscard]] PITCHMAT_HD int at(int index, std::int64_t offset) const {
    return static_cast<int>(((step_ * static_cast<std::uint32_t>(index)) + offset) >> 32);
  }

  std::int64_t step_;
  std::int64_t before_;
  std::int64_t after_;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
