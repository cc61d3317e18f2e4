#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/meta.hpp"

// Which type each step of an expression works in.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The values that an integer step can take, known at compile time.
struct Bounds {
  double low;
  double high;
};

template <class... Numbers>
constexpr Bounds spanning(Numbers... numbers) {
  return {least(numbers...), greatest(numbers...)};
}

template <class... Each>
constexpr Bounds hull(Each... each) {
  return spanning(each.low..., each.high...);
}

template <class T>
constexpr Bounds bounds_of() {
  if constexpr (std::is_integral_v<T>) {
    return {static_cast<double>(lowest<T>), static_cast<double>(highest<T>)};
  } else {
    return {0, 0};
  }
}

template <class T>
constexpr bool fits(Bounds bounds) {
  // As a double, the highest 64-bit integer rounds up to one past itself.
  return bounds.low >= bounds_of<T>().low &&
         (sizeof(T) == 8 ? bounds.high < bounds_of<T>().high : bounds.high <= bounds_of<T>().high);
}

/// Whether a `float` cannot hold every value of this depth.
template <class T>
inline constexpr bool needs_double = !is_float16<T> && !std::is_same_v<T, float> && sizeof(T) >= 4;

/// The type of every step that is not integer arithmetic, for an expression stored as `Result`.
template <class Node, class Result>
using RealFor = std::conditional_t<Node::wide || needs_double<Result>, double, float>;

template <class Node, class Real>
using ValueOf = typename Node::template Value<Real>;

template <class Functor, class = void>
inline constexpr bool has_integer_form = false;
template <class Functor>
inline constexpr bool has_integer_form<Functor, std::void_t<decltype(&Functor::bounds)>> = true;

/// A functor with `bounds` keeps integers as integers, in a type too wide to wrap. Otherwise, and
/// whenever an operand is not an integer, it works in `Real`.
template <class Real, class Functor, class... Nodes>
struct Typing {
  static constexpr bool exact =
      has_integer_form<Functor> && (std::is_integral_v<ValueOf<Nodes, Real>> && ...);

  static constexpr Bounds exact_bounds() {
    if constexpr (exact) {
      return Functor::bounds(Nodes::template bounds<Real>()...);
    } else {
      return {0, 0};
    }
  }

  static constexpr Bounds reach = hull(exact_bounds(), Nodes::template bounds<Real>()...);
  static_assert(
      !exact || fits<std::int64_t>(reach),
      "pitchmat: this integer arithmetic could pass 64 bits; cast a step, or use a float");

  using Integer = std::conditional_t<fits<std::int32_t>(reach), std::int32_t, std::int64_t>;
  using Work = std::conditional_t<exact, Integer, Real>;

  template <class>
  using AsWork = Work;
  using Value = decltype(std::declval<const Functor&>()(std::declval<AsWork<Nodes>>()...));

  static constexpr Bounds bounds = exact ? exact_bounds() : bounds_of<Value>();
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
