#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "pitchmat/backend/block.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/stencil/lower.hpp"
#include "pitchmat/engine/tuning.hpp"
#include "pitchmat/engine/write_set.hpp"
#include "pitchmat/expr/expression.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/memory/list.hpp"
#include "pitchmat/memory/operand.hpp"
#include "pitchmat/memory/output.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

// The steps round an analysis: check, open, bind, launch, commit. An analysis may take several
// launches, and any of them may fail, so only its last one writes to the destinations.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Something that an analysis writes, and the size that it needs.
struct Written {
  Output* output;  ///< Null for an optional result that was not asked for.
  Size size;
};

/// A matrix or view of `C` channels of `T` on the device, as something to write.
template <class T, int C = 1, class D>
Output matrix_output(D&& to) {
  static_assert(std::is_same_v<typename Bare<D>::Element, T> && Bare<D>::channels == C,
                "pitchmat: the destination's depth or channels are not those of the result");
  static_assert(Bare<D>::space == Space::device,
                "pitchmat: host memory cannot be a destination; download to it");
  static_assert(is_writable<D>, "pitchmat: the destination is a read-only view");
  return Output(std::forward<D>(to));
}

/// A list as something to write. The size that it needs is its own.
template <class T>
Output list_output(const char* operation, const DeviceList<T>& list) {
  const auto& words = ListAccess::words(list);
  if (words.empty()) {
    throw_invalid_argument(operation, "the list has no memory; make it with a capacity");
  }
  return Output(words);
}

/// The pixels of an output that is open.
template <class T, int C = 1>
View<T, C> view_of(const Output& output) {
  return MatAccess::typed<T, C, Space::device>(output.view());
}

/// Checks the results against their sizes and the operands' device, allocates those that are empty,
/// and calls `queue(binding)`. That is not called if every result is empty.
template <class Queue>
void analyze(OperandInfo info, std::initializer_list<Written> results, const Stream& stream,
             const Queue& queue) {
  const auto wanted = [](const Written& result) {
    return result.output != nullptr && !result.size.empty();
  };
  bool any_work = false;
  for (const Written& result : results) {
    if (result.output != nullptr) {
      result.output->check(info.operation, result.size);
      info.add_device(result.output->device());
    }
    any_work = any_work || wanted(result);
  }
  if (!any_work) {
    return;
  }
  const Call call(info.operation, stream, info.device);
  WriteSet written;
  for (const Written& result : results) {
    if (wanted(result)) {
      Output& output = *result.output;
      output.open(result.size, call);
      // As in the engine's driver, a new matrix's handle stands in for its memory.
      const Footprint handle{reinterpret_cast<std::uintptr_t>(output.handle()), 1, 1, 1};
      written.add({output.is_new() ? handle : footprint_of(output.view()),
                   output.view().element_bytes(), 0});
    }
  }
  written.seal(info.operation);
  Binding binding(call, written);
  queue(binding);
  for (const Written& result : results) {
    if (wanted(result)) {
      result.output->commit();
    }
  }
  call.finish_or_share_wait();
}

/// Whether an analysis reads a source while it writes its destinations.
enum class Reads : std::uint8_t {
  anywhere,  ///< So a source that a destination overlaps is copied aside.
  earlier,   ///< Only in launches before the last, or at the pixel that the thread then writes.
};

/// An image or expression as pixels of `T` in memory. Anything but a matrix of `T` is first stored
/// in a temporary, which lasts as long as the binding.
template <class T, class X>
View<const T, X::channels> pixels_of(const X& x, Size size, Binding& binding,
                                     Reads reads = Reads::anywhere) {
  const auto& node = node_of(x);
  Readable rows{};
  if constexpr (std::is_same_v<NodeOf<X>, MatrixNode<T, X::channels>>) {
    const auto read = [&] { return binding.read(node.held); };
    rows = reads == Reads::anywhere ? binding.with_nonlocal_reads(read) : read();
  } else {
    rows = materialize<T>(node, binding);
  }
  return MatAccess::typed<const T, X::channels, Space::device>(
      {const_cast<unsigned char*>(rows.data), size, rows.pitch, sizeof(T), X::channels});
}

/// Stops the build unless an `X` has one channel, and is an expression or a matrix of `T`.
template <class X, class T>
constexpr void check_gray() {
  static_assert(X::channels == 1, "pitchmat: this analysis needs an image of one channel");
  static_assert(!is_matrix<X> || std::is_same_v<DepthOf<X>, T>,
                "pitchmat: this analysis does not take a matrix of that depth; cast it first");
}

/// `T`, but unknown until `X` is, so that a template's kernels are built only if it is used.
template <class T, class X>
using DependentOn = std::conditional_t<sizeof(X) != 0, T, void>;

/// Throws unless every pixel can have a 32-bit index, and be counted in an `int`.
inline void check_countable(const char* operation, Size size) {
  if (size.area() > highest<int>) {
    throw_invalid_argument(operation, size, " has more pixels than the limit of ", highest<int>);
  }
}

/// Lays arrays out in one piece of scratch memory, each on a cache line of its own.
class ScratchLayout {
 public:
  /// Where an array will be.
  template <class T>
  struct Array {
    std::size_t offset;

    [[nodiscard]] T* in(void* memory) const {
      return reinterpret_cast<T*>(static_cast<unsigned char*>(memory) + offset);
    }
  };

  template <class T>
  Array<T> add(std::size_t count) {
    const std::size_t offset = bytes_;
    bytes_ += divide_up(count * sizeof(T), tuning::line_bytes) * tuning::line_bytes;
    return {offset};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

/// Launches a body of `backend::launch_blocks` on a call's stream.
template <class Body>
void queue_blocks(const Body& body, std::uint32_t blocks, std::size_t shared_bytes,
                  const Call& call) {
  backend::launch_blocks(body, blocks, shared_bytes, call.device(), call.stream());
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
