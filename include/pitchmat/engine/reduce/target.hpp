#pragma once

#include <type_traits>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/reduce/source.hpp"
#include "pitchmat/engine/write_set.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/memory/operand.hpp"
#include "pitchmat/memory/output.hpp"
#include "pitchmat/memory/read_only.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

template <class D>
using RequireMatrix = Require<is_matrix<D>>;

/// Throws unless kernels can write this host memory. The call's device is not yet current, so the
/// address that the current one has for pinned memory says nothing.
PITCHMAT_NOINLINE inline void check_host_result(const char* operation, const Output& output) {
  const void* memory = output.view().data();
  refuse_read_only_pin(operation, memory);
  if (!is_known_pinned(output.allocation())) {
    if (const Reach reach = backend::reach_of(memory); reach.ordinary && !reach.from_device) {
      throw_invalid_argument(operation,
                             "the destination is ordinary host memory; pin it, or use a Mat");
    }
  }
}

/// The matrix that a reduction writes, in device or pinned memory.
template <class T, int C, Space S>
class ResultTarget {
 public:
  /// Checks the matrix, and adds its device to `info`.
  template <class D>
  ResultTarget(D&& to, Size size, OperandInfo& info) : output_(std::forward<D>(to)), size_(size) {
    output_.check(info.operation, size);
    info.add_device(output_.device());
    if (S == Space::host && !output_.is_new() && !size.empty()) {
      check_host_result(info.operation, output_);
    }
  }

  /// Allocates if need be, and returns a view that kernels can use.
  View<T, C> open(const Call& call) {
    output_.open(size_, call);
    const View<T, C, S> view = MatAccess::typed<T, C, S>(output_.view());
    if constexpr (S == Space::host) {
      call.note_host_result();
      return {static_cast<T*>(backend::mapped_address(view.data())), size_, view.pitch()};
    } else {
      return view;
    }
  }

  void commit() noexcept { output_.commit(); }

 private:
  Output output_;
  Size size_;
};

template <class T, int C, class D>
auto result_target(D&& to, Size size, OperandInfo& info) {
  constexpr bool right_depth = std::is_same_v<typename Bare<D>::Element, T>;
  constexpr bool right_channels = Bare<D>::channels == C;
  static_assert(
      right_depth,
      "pitchmat: a reduction writes f64 values and s32 locations; for a mask write where(x, mask)");
  static_assert(!right_depth || right_channels,
                "pitchmat: the destination needs as many channels as the result");
  static_assert(!right_depth || !right_channels || is_writable<D>,
                "pitchmat: the destination is a read-only view");
  if constexpr (right_depth && right_channels && is_writable<D>) {
    return ResultTarget<T, C, Bare<D>::space>(std::forward<D>(to), size, info);
  } else {
    return ResultTarget<T, C, Space::device>(View<T, C>(), size, info);
  }
}

/// A reduction whose result is an image of that size. Calls `queue(source, view, call)`, with any
/// source that the destination overlaps copied aside.
template <class Node, class Mask, class D, class Queue>
void reduce_to_image(const Selection<Node, Mask>& selection, OperandInfo info, D&& to, Size size,
                     const Stream& stream, Queue queue) {
  using T = typename Bare<D>::Element;
  auto target = result_target<T, Node::channels>(std::forward<D>(to), size, info);
  if (size.empty()) {
    return;
  }
  const Call call(info.operation, stream, info.device);
  const View<T, Node::channels> view = target.open(call);
  WriteSet written;
  written.add({footprint_of(view), sizeof(T), 0});
  written.seal(info.operation);
  Binding binding(call, written);
  queue(binding.with_nonlocal_reads([&] { return lower_selection(selection, binding); }), view,
        call);
  target.commit();
  call.finish_or_share_wait();
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
