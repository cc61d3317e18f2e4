#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/pixel.hpp"
#include "pitchmat/core/saturate.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/memory/operand.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// A formula over matrices and numbers that has not been computed yet; `evaluate` computes it in
/// one launch. It keeps its matrices alive, and reads their pixels only when evaluated.
template <class Node>
struct [[nodiscard]] Expression {
  static constexpr int channels = Node::channels;

  Node node;  ///< Not part of the interface.
};

namespace detail {

template <class X>
inline constexpr bool is_expression = false;
template <class Node>
inline constexpr bool is_expression<Expression<Node>> = true;

template <class X>
inline constexpr bool is_constant = is_number<X>;
template <class T, int C>
inline constexpr bool is_constant<Pixel<T, C>> = true;
template <int C>
inline constexpr bool is_constant<Scalar<C>> = true;

/// A matrix, view or expression.
template <class X>
inline constexpr bool is_image = is_matrix<X> || is_expression<X>;

template <class X>
inline constexpr bool is_operand = is_image<X> || is_constant<X>;

/// Keeps our overloads out of the way of `exp(1.0)` and other libraries' operators.
template <class... Xs>
using RequireOperands = Require<(is_image<Xs> || ...) && (is_operand<Xs> && ...)>;

template <class T, int C>
auto node_of(const Pixel<T, C>& pixel) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return Constant<std::int64_t, C>{{}, saturate_cast<std::int64_t>(pixel)};
  } else if constexpr (std::is_integral_v<T>) {
    return Constant<T, C>{{}, pixel};
  } else {
    return RealConstant<C>{{{}, saturate_cast<double>(pixel)}};
  }
}

template <class T, Require<is_number<T>> = 0>
auto node_of(T number) {
  return node_of(Pixel<T, 1>{number});
}

template <class M, Require<is_matrix<M>> = 0>
MatrixNode<typename M::Element, M::channels> node_of(const M& matrix) {
  static_assert(M::space == Space::device,
                "pitchmat: host memory cannot be an operand; upload it first");
  if constexpr (M::space == Space::device) {
    return {{}, MatAccess::hold(matrix)};
  } else {
    return {};
  }
}

template <class Node>
const Node& node_of(const Expression<Node>& expression) {
  return expression.node;
}

template <class X>
using NodeOf = Bare<decltype(node_of(std::declval<const X&>()))>;

template <class... Xs>
NaryNode<NodeOf<Xs>...> nary_node(const Xs&... operands) {
  return {{{node_of(operands)}...}};
}

/// The expression that applies a built-in functor to its operands.
template <class Functor, class... Xs>
Expression<Step<Functor, NodeOf<Xs>...>> step(Functor functor, const Xs&... operands) {
  return {{nary_node(operands...), functor}};
}

/// The same for a temporary expression and a constant. It takes over the matrices' handles, since
/// counting references is much of the host's time for a batch.
template <class Functor, class Node, class B>
Expression<Step<Functor, Node, NodeOf<B>>> step_after(Functor functor, Expression<Node>&& a,
                                                      const B& b) {
  return {{{{{std::move(a).node}, {node_of(b)}}}, functor}};
}

/// The expression that applies a built-in functor to its operands' whole pixels.
template <class Functor, class... Xs>
Expression<PixelStep<Functor, NodeOf<Xs>...>> pixel_step(Functor functor, const Xs&... operands) {
  return {{nary_node(operands...), functor}};
}

/// A constant of exactly this type.
template <class T, int C>
Expression<Constant<T, C>> constant(const Pixel<T, C>& pixel) {
  return {{{}, pixel}};
}

template <class X>
inline constexpr int channels_of = NodeOf<X>::channels;

/// The type of a braced list of numbers, such as `{1, 2, 3}`, that is combined with an `X`.
template <class X>
using ScalarLike = NotDeduced<Scalar<channels_of<X>>>;

/// Turns a constant into a real number, so that a step which takes it is computed in floats.
template <class X>
decltype(auto) as_real(const X& operand) {
  if constexpr (is_constant<X>) {
    return Scalar(operand);
  } else {
    return operand;
  }
}

template <class X>
inline constexpr bool is_integer_valued = std::is_integral_v<ValueOf<NodeOf<X>, float>>;

/// The depth that an image counts as having: that of the integer matrices in it, a float matrix's
/// own, and void where it depends on the destination.
template <class X>
using DepthOf = std::conditional_t<
    is_integer_valued<X>, typename NarrowestFor<NodeOf<X>, true>::type,
    std::conditional_t<std::is_same_v<ValueOf<NodeOf<X>, float>, ValueOf<NodeOf<X>, double>>,
                       ValueOf<NodeOf<X>, float>, void>>;

}  // namespace detail

/// Saturates an expression to `T` at this point, exactly as storing it in a matrix of `T` would.
template <class T, class X, detail::RequireOperands<X> = 0>
auto cast(const X& x) {
  static_assert(is_depth<T>, "pitchmat: cast needs one of the matrix depths");
  return Expression<detail::Cast<T, detail::NodeOf<X>>>{{{detail::nary_node(x), {}}}};
}

PITCHMAT_END_NAMESPACE
