#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/expr/bitwise.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/ops/evaluate.hpp"

// For integers, taken as two's complement numbers of any width. A shift is by 0 to 31 bits: a
// number outside that throws InvalidArgument, and a count read from an image is clamped.

PITCHMAT_BEGIN_NAMESPACE

/// Bitwise and.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator&(const A& a, const B& b) {
  return detail::bitwise(detail::And{}, a, b);
}

/// Stores `a & b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void bitwise_and(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("bitwise_and", a & b, std::forward<D>(to), stream);
}

/// Bitwise or.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator|(const A& a, const B& b) {
  return detail::bitwise(detail::Or{}, a, b);
}

/// Stores `a | b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void bitwise_or(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("bitwise_or", a | b, std::forward<D>(to), stream);
}

/// Bitwise xor.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator^(const A& a, const B& b) {
  return detail::bitwise(detail::Xor{}, a, b);
}

/// Stores `a ^ b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void bitwise_xor(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("bitwise_xor", a ^ b, std::forward<D>(to), stream);
}

/// Flips every bit, at the depth of the matrices in `x`: for u8 ones it is `255 - x`.
template <class X, detail::RequireOperands<X> = 0>
auto operator~(const X& x) {
  using Depth = std::conditional_t<detail::is_integer_valued<X>, detail::DepthOf<X>, int>;
  using Ones = std::conditional_t<std::is_unsigned_v<Depth>, Depth, std::int8_t>;
  return detail::step(detail::Complement<Ones>{}, detail::as_bits<X>(x));
}

/// Stores `~x`.
template <class X, class D, detail::RequireOperands<X> = 0, detail::RequireDestination<D> = 0>
void bitwise_not(const X& x, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("bitwise_not", ~x, std::forward<D>(to), stream);
}

/// `a` times two to the power of `b`: it saturates at the store and never wraps.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator<<(const A& a, const B& b) {
  return detail::shift("shift_left", detail::ShiftLeft{}, a, b);
}

/// Stores `a << b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void shift_left(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("shift_left", a << b, std::forward<D>(to), stream);
}

/// `a` over two to the power of `b`, rounded down.
template <class A, class B, detail::RequireOperands<A, B> = 0>
auto operator>>(const A& a, const B& b) {
  return detail::shift("shift_right", detail::ShiftRight{}, a, b);
}

/// Stores `a >> b`.
template <class D, class A = detail::ScalarFor<D>, class B = detail::ScalarFor<D>,
          detail::RequireOperands<A, B> = 0, detail::RequireDestination<D> = 0>
void shift_right(const A& a, const B& b, D&& to, const Stream& stream = Stream::synchronous()) {
  detail::map("shift_right", a >> b, std::forward<D>(to), stream);
}

PITCHMAT_END_NAMESPACE
