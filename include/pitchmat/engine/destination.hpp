#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/lower.hpp"
#include "pitchmat/engine/writers.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/memory/operand.hpp"
#include "pitchmat/runtime/call.hpp"

// Where a result goes, on the host. Every destination has Element, channels, by_pixel, and
//   survey(survey)              checks it against the sources; gives the size if they have none
//   open(size, stream, call)    allocates if need be
//   lower<Flat>(binding)        its writer
//   commit()                    hands new memory to the caller's matrices

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// One matrix or view.
template <class T, int C>
struct MatrixDestination {
  using Element = T;
  static constexpr int channels = C;
  static constexpr bool by_pixel = false;

  Output<T, C> output;

  void survey(Survey& survey) const {
    if (!survey.has_size) {
      survey.add_size(output.view().size());
    }
    output.check(survey.operation, survey.size);
    survey.add_device(output.device());
  }

  void open(Size size, const Stream& stream, const Call& call) { output.open(size, stream, call); }

  void clear_new(const Call& call) const {
    if (output.is_new()) {
      backend::zero(output.view().data(), footprint_of(output.view()).span(), call.stream());
    }
  }

  template <int Flat>
  MatrixWriter<T, unit_channels<Flat, C>> lower(Binding& binding) const {
    binding.write(output.view());
    return {{reinterpret_cast<unsigned char*>(output.view().data()), output.view().pitch()}};
  }

  void commit() noexcept { output.commit(); }
};

/// Another destination, written where a mask is not zero.
template <class Inner, class Mask>
struct MaskedDestination {
  using Element = typename Inner::Element;
  static constexpr int channels = Inner::channels;
  static constexpr bool by_pixel = Inner::by_pixel || Mask::by_pixel;

  Inner inner;
  Mask mask;

  void survey(Survey& survey) const {
    Survey own{survey.operation};
    mask.survey(own);
    if (!survey.has_size && inner.output.is_new()) {
      survey.add_size(own.size);
    }
    inner.survey(survey);
    if (own.size != survey.size && !(own.size.empty() && survey.size.empty())) {
      reject(survey.operation, "the mask is ", own.size, " but the result is ", survey.size);
    }
    survey.add_device(own.device);
  }

  void open(Size size, const Stream& stream, const Call& call) {
    inner.open(size, stream, call);
    inner.clear_new(call);
  }

  template <int Flat>
  auto lower(Binding& binding) const {
    const auto writer = inner.template lower<Flat>(binding);
    const auto reader = detail::lower<RealFor<Mask, std::uint8_t>, Flat>(mask, binding);
    return MaskedWriter<Bare<decltype(writer)>, Bare<decltype(reader)>>{writer, reader};
  }

  void commit() noexcept { inner.commit(); }
};

template <class T, int C>
const Output<T, C>& output_of(const MatrixDestination<T, C>& target) {
  return target.output;
}

template <class Inner, class Mask>
const auto& output_of(const MaskedDestination<Inner, Mask>& target) {
  return output_of(target.inner);
}

}  // namespace detail

/// A destination that is more than a matrix, such as `masked(matrix, mask)`. Pass it straight to an
/// operation: it refers to a matrix that is still to be allocated.
template <class Target>
struct Destination {
  using Element = typename Target::Element;
  static constexpr int channels = Target::channels;

  Target target;  ///< Not part of the interface.
};

namespace detail {

template <class X>
inline constexpr bool is_compound_destination = false;
template <class Target>
inline constexpr bool is_compound_destination<Destination<Target>> = true;

template <class D>
inline constexpr bool is_destination = is_matrix<D> || is_compound_destination<Bare<D>>;

template <class D>
using RequireDestination = Require<is_destination<D>>;

/// What braces mean in an operation that writes to a `D`.
template <class D>
using ScalarFor = Scalar<Bare<D>::channels>;

template <class D>
using ElementOf = typename Bare<D>::Element;

template <class D>
auto destination_of(D&& to) {
  if constexpr (is_matrix<D>) {
    constexpr bool on_device = Bare<D>::space == Space::device;
    static_assert(on_device, "pitchmat: host memory cannot be a destination; download to it");
    static_assert(is_writable<D>, "pitchmat: the destination is a read-only view");
    using Result = MatrixDestination<ElementOf<D>, Bare<D>::channels>;
    if constexpr (on_device && is_writable<D>) {
      return Result{OutputFor<D>(std::forward<D>(to))};
    } else {
      return Result{};
    }
  } else {
    return std::forward<D>(to).target;
  }
}

}  // namespace detail

/// As a destination: writes `to` only where the mask is not zero, and never touches the rest. The
/// mask is a u8 matrix or expression with one channel, or as many as `to`. If `to` is empty it is
/// allocated, and the rest is zero.
template <class M, class Mask, detail::Require<detail::is_matrix<M> && detail::is_image<Mask>> = 0>
auto masked(M&& to, const Mask& mask) {
  using Node = detail::NodeOf<Mask>;
  constexpr detail::Bounds bounds = Node::template bounds<float>();
  static_assert(detail::is_integer_valued<Mask> && detail::fits<std::uint8_t>(bounds),
                "pitchmat: a mask holds u8 values");
  static_assert(Node::channels == 1 || Node::channels == detail::Bare<M>::channels,
                "pitchmat: a mask has one channel, or as many as the destination");
  auto inner = detail::destination_of(std::forward<M>(to));
  using Target = detail::MaskedDestination<decltype(inner), Node>;
  return Destination<Target>{{std::move(inner), detail::node_of(mask)}};
}

PITCHMAT_END_NAMESPACE
