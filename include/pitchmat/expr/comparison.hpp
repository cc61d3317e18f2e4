#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/typing.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// A comparison chosen at run time.
enum class Comparison : std::uint8_t {
  // The bits are the orders that pass: less, equal, greater, unordered.
  less = 1,
  equal = 2,
  less_equal = 3,
  greater = 4,
  greater_equal = 6,
  not_equal = 13,
};

/// What `threshold` gives where a value is above the level, and where it is not.
enum class Threshold : std::uint8_t {
  binary,            ///< `high`, else 0.
  binary_inverted,   ///< 0, else `high`.
  truncate,          ///< The level, else the value.
  to_zero,           ///< The value, else 0.
  to_zero_inverted,  ///< 0, else the value.
};

namespace detail {

PITCHMAT_HD inline std::uint8_t truth(bool holds) {
  return holds ? 255 : 0;
}

template <class T>
PITCHMAT_HD bool passes(Comparison comparison, T a, T b) {
  const auto bits = static_cast<unsigned>(comparison);
  const bool unordered = !(a < b || a == b || a > b);
  return ((bits & 1) != 0 && a < b) || ((bits & 2) != 0 && a == b) || ((bits & 4) != 0 && a > b) ||
         ((bits & 8) != 0 && unordered);
}

struct TwoSided : Compares {
  static constexpr Bounds bounds(Bounds /*a*/, Bounds /*b*/) { return {0, 255}; }
};

template <Comparison Which>
struct Compare : TwoSided {
  template <class T>
  PITCHMAT_HD std::uint8_t operator()(T a, T b) const {
    return truth(passes(Which, a, b));
  }
};

struct CompareAtRunTime : TwoSided {
  Comparison which;

  template <class T>
  PITCHMAT_HD std::uint8_t operator()(T a, T b) const {
    return truth(passes(which, a, b));
  }
};

struct Between : Compares {
  static constexpr Bounds bounds(Bounds /*x*/, Bounds /*low*/, Bounds /*high*/) { return {0, 255}; }

  template <class T>
  PITCHMAT_HD std::uint8_t operator()(T x, T low, T high) const {
    return truth(low <= x && x <= high);
  }
};

/// Joins a truth for each channel into one.
struct EveryChannel {
  static constexpr int channels = 1;
  static constexpr bool only_moves = true;

  template <class T, int C>
  PITCHMAT_HD Pixel<T, 1> operator()(const Pixel<T, C>& pixel) const {
    T all = pixel[0];
    PITCHMAT_UNROLL
    for (int c = 1; c < C; ++c) {
      all &= pixel[c];
    }
    return {all};
  }
};

struct Select {
  static constexpr Bounds bounds(Bounds /*condition*/, Bounds a, Bounds b) { return hull(a, b); }

  template <class T>
  PITCHMAT_HD T operator()(T condition, T a, T b) const {
    return condition != 0 ? a : b;
  }
};

struct ApplyThreshold {
  static constexpr Bounds bounds(Bounds x, Bounds level, Bounds high) {
    return hull(x, level, high, Bounds{0, 0});
  }

  /// The kind is decoded once. Testing it for each byte cost four instructions more.
  PITCHMAT_HD explicit ApplyThreshold(Threshold kind)
      : keeps_above_(kind == Threshold::to_zero),
        keeps_below_(kind == Threshold::truncate || kind == Threshold::to_zero_inverted),
        high_above_(kind == Threshold::binary),
        high_below_(kind == Threshold::binary_inverted),
        level_above_(kind == Threshold::truncate) {}

  template <class T>
  PITCHMAT_HD T operator()(T x, T level, T high) const {
    const T fixed_above = level_above_ ? level : (high_above_ ? high : T{0});
    const T fixed_below = high_below_ ? high : T{0};
    const T above = keeps_above_ ? x : fixed_above;
    const T below = keeps_below_ ? x : fixed_below;
    return x > level ? above : below;
  }

 private:
  bool keeps_above_;
  bool keeps_below_;
  bool high_above_;
  bool high_below_;
  bool level_above_;
};

/// A float on the same side of every small integer as `value` is: an inexact one is made odd.
inline float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || !std::isfinite(nearest) || (bit_cast<std::uint32_t>(nearest) & 1) != 0) {
    return nearest;
  }
  return std::nextafter(nearest, value > nearest ? highest<float> : lowest<float>);
}

/// An operand as it is compared with an `Image`. A number keeps its fraction beside integers, and
/// is rounded to the type of a float matrix, so that a matrix filled with 0.1 equals 0.1.
template <class Image, class X>
decltype(auto) promote_scalar_for(const X& operand) {
  using Depth = DepthOf<Image>;
  if constexpr (!is_constant<X> || (is_integer_valued<Image> && is_integer_valued<X>)) {
    return operand;
  } else if constexpr (std::is_void_v<Depth>) {
    return Scalar(operand);
  } else if constexpr (!is_integer_valued<Image>) {
    return constant(saturate_cast<Depth>(Scalar(operand)));
  } else if constexpr (!within(NodeOf<Image>::template bounds<float>(), small_integers)) {
    // Every fraction between two integers compares alike. A half also survives being made a float,
    // which engine/narrow.hpp does when the image's values turn out to be small.
    auto halves = saturate_cast<double>(Scalar(operand));
    for (double& value : halves.values) {
      value = value == std::floor(value) ? value : std::floor(value) + 0.5;
    }
    return constant(halves);
  } else {
    const Scalar exact(operand);
    Pixel<float, channels_of<X>> odd{};
    for (int c = 0; c < channels_of<X>; ++c) {
      odd[c] = round_to_odd(exact[c]);
    }
    return constant(odd);
  }
}

template <class Functor, class A, class B>
auto comparison(Functor functor, const A& a, const B& b) {
  return step(functor, promote_scalar_for<B>(a), promote_scalar_for<A>(b));
}

/// A threshold's level. Beside integers a number is rounded down: that passes the same values, and
/// what is truncated to it does not round back above it.
template <class Image, class X>
decltype(auto) promote_level_for(const X& level) {
  if constexpr (is_constant<X> && is_integer_valued<Image> && !is_integer_valued<X>) {
    Scalar whole(level);
    for (double& value : whole.values) {
      value = std::floor(value);
    }
    return whole;
  } else {
    return promote_scalar_for<Image>(level);
  }
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
