#pragma once

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/saturate.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// The `C` channels of one pixel, laid out as they are in a matrix.
template <class T, int C>
struct Pixel {
  T values[C];

  PITCHMAT_HD constexpr T& operator[](int channel) { return values[channel]; }
  PITCHMAT_HD constexpr const T& operator[](int channel) const { return values[channel]; }

  friend PITCHMAT_HD constexpr bool operator==(const Pixel& a, const Pixel& b) {
    bool same = true;
    for (int c = 0; c < C; ++c) {
      same = same && a[c] == b[c];
    }
    return same;
  }
  friend PITCHMAT_HD constexpr bool operator!=(const Pixel& a, const Pixel& b) { return !(a == b); }
};

template <class T, class... Rest>
Pixel(T, Rest...) -> Pixel<T, 1 + sizeof...(Rest)>;

/// Converts each channel of a pixel.
template <class To, class From, int C>
PITCHMAT_HD Pixel<To, C> saturate_cast(const Pixel<From, C>& pixel) {
  Pixel<To, C> result{};
  PITCHMAT_UNROLL
  for (int c = 0; c < C; ++c) {
    result[c] = saturate_cast<To>(pixel[c]);
  }
  return result;
}

/// A number for each of `C` channels, not yet rounded to any matrix's type. Written `{1, 2, 3}`, or
/// as one number that stands for every channel.
template <int C>
class Scalar : public Pixel<double, C> {
 public:
  Scalar() : Pixel<double, C>{} {}

  template <class... Numbers,
            detail::Require<sizeof...(Numbers) != 0 && (detail::is_number<Numbers> && ...)> = 0>
  Scalar(Numbers... numbers)
      : Scalar(Pixel<double, sizeof...(Numbers)>{saturate_cast<double>(numbers)...}) {}

  template <class T, int Given>
  Scalar(const Pixel<T, Given>& pixel) : Scalar() {
    static_assert(Given == 1 || Given == C, "pitchmat: give one number, or one for each channel");
    for (int c = 0; c < C; ++c) {
      this->values[c] = saturate_cast<double>(pixel[c % Given]);
    }
  }
};

template <class... Numbers>
Scalar(Numbers...) -> Scalar<sizeof...(Numbers)>;

template <class T, int C>
Scalar(Pixel<T, C>) -> Scalar<C>;

PITCHMAT_END_NAMESPACE
