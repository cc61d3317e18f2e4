#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/engine/binding.hpp"
#include "pitchmat/engine/write_set.hpp"
#include "pitchmat/expr/nodes.hpp"
#include "pitchmat/memory/operand.hpp"
#include "pitchmat/memory/output.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

// The steps that every element-wise call takes: check, open, bind, launch, commit. Only the launch
// depends on types, so nothing here is a template, and a file compiles it once.

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// A destination with its types erased.
struct DestinationInfo {
  Output* outputs[max_channels];
  int output_count;
  int stacked_planes = 1;  ///< How many planes lie one below another in each output.
  OperandInfo mask{};      ///< Its `operation` is null if there is no mask.
  /// Whether the outputs after the first are planes of chroma, half as wide and half as high.
  bool subsampled = false;

  [[nodiscard]] bool masked() const { return mask.operation != nullptr; }

  /// The size of a result that has none of its own, such as a constant.
  [[nodiscard]] Size default_size() const {
    const Size own = outputs[0]->view().size();
    const Size plane{own.width, own.height / stacked_planes};
    return masked() && plane.empty() ? mask.size : plane;
  }

  /// The size that an output needs for a result of this size.
  [[nodiscard]] Size output_size(int output, Size result) const {
    if (subsampled && output != 0) {
      return {result.width / 2, result.height / 2};
    }
    return {result.width, result.height * stacked_planes};
  }
};

/// Checks a destination against a result, and adds its size and device to the result's.
PITCHMAT_NOINLINE inline void validate_destination(OperandInfo& result,
                                                   const DestinationInfo& destination) {
  if (!result.has_size) {
    result.add_size(destination.default_size());
  }
  if (result.size.height > highest<int> / destination.stacked_planes) {
    throw_invalid_argument(result.operation, destination.stacked_planes, " planes of ", result.size,
                           " have more rows than the limit of ", highest<int>);
  }
  if (destination.subsampled && (result.size.width % 2 != 0 || result.size.height % 2 != 0)) {
    throw_invalid_argument(result.operation, "the result is ", result.size,
                           " but a 4:2:0 frame needs an even width and height");
  }
  for (int i = 0; i < destination.output_count; ++i) {
    destination.outputs[i]->check(result.operation, destination.output_size(i, result.size));
    result.add_device(destination.outputs[i]->device());
  }
  if (destination.masked()) {
    result.add_mask(destination.mask, "result");
  }
}

inline constexpr int not_in_batch = -1;

/// One node that is to be stored in one destination. Only the launch knows the types of the two.
struct Assignment {
  const void* node;
  const void* target;
  OperandInfo result;
  DestinationInfo destination;
  int item = not_in_batch;
};

/// Rethrows the exception that is being handled. If it is one of the library's, its message then
/// names the item of the batch. It is changed in place, so that a derived class keeps its type.
[[noreturn]] PITCHMAT_COLD inline void rethrow_naming_item(int item) {
  if (item == not_in_batch) {
    throw;
  }
  const std::string suffix = ", in item " + text(item);
  try {
    throw;
  } catch (InvalidArgument& error) {
    error = InvalidArgument(error.what() + suffix);
    throw;
  } catch (OutOfMemory& error) {
    error = OutOfMemory(error.what() + suffix);
    throw;
  } catch (DeviceError& error) {
    error = DeviceError(error.what() + suffix, error.code());
    throw;
  }
}

/// Allocates the outputs that are empty, and adds all of them to what the launch writes.
inline void open_destination(const Assignment& assignment, const Call& call, WriteSet& written) {
  const DestinationInfo& destination = assignment.destination;
  for (int i = 0; i < destination.output_count; ++i) {
    Output& output = *destination.outputs[i];
    output.open(destination.output_size(i, assignment.result.size), call);
    Footprint bytes = footprint_of(output.view());
    if (output.is_new()) {
      if (destination.masked()) {
        backend::zero(output.view().data(), bytes.span(), call.stream());
      }
      // New memory overlaps nothing, but one empty matrix may have been named twice. The address of
      // its handle stands in for the memory, so that this shows as an overlap.
      bytes = {reinterpret_cast<std::uintptr_t>(output.handle()), 1, 1, 1};
    }
    written.add({bytes, output.view().element_bytes(), greatest(assignment.item, 0)});
  }
}

/// Lowers the nodes and the open destinations of these assignments, and queues the work.
using LaunchFunction = void (*)(const Assignment* assignments, std::size_t count, Binding& binding);

/// Carries out assignments as one call. Nothing is queued unless all of them are valid, and an
/// empty matrix is given its memory only after the launch. Those with an empty result are only
/// checked, and `launch` is not called if all are.
PITCHMAT_NOINLINE inline void drive(const char* operation, Assignment* assignments,
                                    std::size_t count, const Stream& stream,
                                    LaunchFunction launch) {
  int device = any_device;
  bool any_work = false;
  for (std::size_t i = 0; i < count; ++i) {
    Assignment& assignment = assignments[i];
    try {
      validate_destination(assignment.result, assignment.destination);
      device = common_device(operation, device, assignment.result.device);
    } catch (...) {
      rethrow_naming_item(assignment.item);
    }
    any_work = any_work || !assignment.result.size.empty();
  }
  if (!any_work) {
    return;
  }

  const Call call(operation, stream, device);
  WriteSet written;
  written.reserve(count * static_cast<std::size_t>(assignments[0].destination.output_count));
  for (std::size_t i = 0; i < count; ++i) {
    if (!assignments[i].result.size.empty()) {
      open_destination(assignments[i], call, written);
    }
  }
  written.seal(operation);

  Binding binding(call, written);
  launch(assignments, count, binding);

  for (std::size_t i = 0; i < count; ++i) {
    const DestinationInfo& destination = assignments[i].destination;
    for (int j = 0; j < destination.output_count; ++j) {
      destination.outputs[j]->commit();
    }
  }
  call.finish_or_share_wait();
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
