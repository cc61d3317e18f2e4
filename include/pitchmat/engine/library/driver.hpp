#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>

#include "pitchmat/backend/library_types.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/engine/library/handle_cache.hpp"
#include "pitchmat/memory/allocation.hpp"
#include "pitchmat/memory/device_allocation.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The steps round one call of cuBLAS or cuFFT, which is `queue(native, work, stream)`. They find
/// the handle, note every use on the stream, and take a work area from the pool. Since no two calls
/// share a work area, one handle serves any number of streams at once.
template <class Native, class Queue>
void call_library(const char* operation, const typename Native::Key& key,
                  std::initializer_list<AllocationPtr> operands, const Stream& stream,
                  const Queue& queue) {
  int device = any_device;
  for (const AllocationPtr& operand : operands) {
    device = common_device(operation, device, device_of(operand));
  }
  const Call call(operation, stream, device);
  const auto handle = HandleCache<Native>::get(key, call);
  note_use(handle, call.timeline());
  for (const AllocationPtr& operand : operands) {
    note_use(operand, call.timeline());
  }

  // A user's allocator promises less alignment than the libraries need.
  backend::WorkArea work{nullptr, handle->work_bytes()};
  std::size_t room = work.bytes + backend::WorkArea::alignment;
  const AllocationPtr memory = allocate_temporary(room, call);
  work.data = memory->data();
  std::align(backend::WorkArea::alignment, work.bytes, work.data, room);

  const NativeStream on = call.stream();
  handle->exclusively([&](const Native& native) { queue(native, work, on); });
  call.finish_or_share_wait();
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
