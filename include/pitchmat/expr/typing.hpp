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

/// The narrowest integer depth that holds a node's values, else 64 bits. With `Nominal`, the one
/// that holds its matrices' values instead, if it has any that are integers.
template <class Node, bool Nominal = false>
struct NarrowestFor {
  static constexpr Bounds bounds =
      Nominal && Node::nominal.high != 0 ? Node::nominal : Node::template bounds<float>();

  template <class T, class Otherwise>
  using Try = std::conditional_t<fits<T>(bounds), T, Otherwise>;
  using type =
      Try<std::uint8_t,
          Try<std::int8_t, Try<std::uint16_t, Try<std::int16_t, Try<std::int32_t, std::int64_t>>>>>;
};

/// Cuts bounds down to 64 bits, for a step that is checked at run time to stay there.
constexpr Bounds cut_to_64_bits(Bounds bounds) {
  constexpr double limit = 0x1p63 - 1024;
  return {greatest(bounds.low, -limit), least(bounds.high, limit)};
}

/// The integers that stay apart from every fraction as a `float`.
inline constexpr Bounds small_integers{-0x1p23, 0x1p23};

constexpr bool within(Bounds inner, Bounds outer) {
  return inner.low >= outer.low && inner.high <= outer.high;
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

template <class Real, class... Nodes>
inline constexpr bool all_integers = (std::is_integral_v<ValueOf<Nodes, Real>> && ...);

template <class Real, class... Nodes>
inline constexpr bool all_fit_32_bits = (fits<std::int32_t>(Nodes::template bounds<Real>()) && ...);

/// A type to compute in that holds what any of these nodes yields.
template <class Real, class... Nodes>
using CommonOf = std::conditional_t<
    all_integers<Real, Nodes...>,
    std::conditional_t<all_fit_32_bits<Real, Nodes...>, std::int32_t, std::int64_t>, Real>;

/// A base for functors whose answer must not depend on rounding an operand.
struct Compares {};

/// A functor with `bounds` keeps integers as integers, in a type too wide to wrap. Otherwise, and
/// whenever an operand is not an integer, it works in `Real`.
template <class Real, class Functor, class... Nodes>
struct Typing {
  static constexpr bool exact = has_integer_form<Functor> && all_integers<Real, Nodes...>;

  static constexpr Bounds exact_bounds() {
    if constexpr (exact) {
      return Functor::bounds(Nodes::template bounds<Real>()...);
    } else {
      return {0, 0};
    }
  }

  static constexpr Bounds reach = hull(exact_bounds(), Nodes::template bounds<Real>()...);
  static constexpr bool may_overflow = exact && !fits<std::int64_t>(reach);

  using Integer = std::conditional_t<fits<std::int32_t>(reach), std::int32_t, std::int64_t>;
  static constexpr bool compares_in_double =
      std::is_base_of_v<Compares, Functor> && !within(reach, small_integers);
  using Work =
      std::conditional_t<exact, Integer, std::conditional_t<compares_in_double, double, Real>>;

  template <class>
  using AsWork = Work;
  using Value = decltype(std::declval<const Functor&>()(std::declval<AsWork<Nodes>>()...));

  static constexpr Bounds bounds = exact ? cut_to_64_bits(exact_bounds()) : bounds_of<Value>();
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
