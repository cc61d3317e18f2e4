#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/backend/types.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/memory/allocation.hpp"
#include "pitchmat/memory/operand.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

template <class From, class To>
RowCopy row_copy(const From& from, const To& to) {
  return {from.data(), from.pitch(),     to.data(),
          to.pitch(),  from.row_bytes(), static_cast<std::size_t>(from.rows())};
}

/// A copy by the driver, with host memory at one end or both.
template <class From, class To>
void transfer(const char* operation, const From& from, To&& to, const Stream& stream) {
  constexpr bool alike = std::is_same_v<typename From::Element, typename Bare<To>::Element> &&
                         From::channels == Bare<To>::channels;
  static_assert(alike, "pitchmat: a transfer needs the same depth and channels at both ends");
  static_assert(is_writable<To>, "pitchmat: the destination is a read-only view");
  if constexpr (alike && is_writable<To>) {
    constexpr bool from_host = From::space == Space::host;
    constexpr bool to_host = Bare<To>::space == Space::host;
    const auto source = hold(from);
    OutputFor<To> target(std::forward<To>(to));
    target.check(operation, from.size());
    if (from.empty()) {
      return;
    }
    if (!target.is_new() && overlap(footprint_of(source.view), footprint_of(target.view()))) {
      if (footprint_of(source.view) == footprint_of(target.view())) {
        return;
      }
      reject(operation, "the source and the destination overlap in host memory");
    }
    const Call call(operation, stream,
                    common_device(operation, device_of(source.allocation), target.device()));
    target.open(from.size(), stream, call);
    note_use(source.allocation, call.timeline());
    const bool pinned = (!from_host || source.allocation) && (!to_host || target.allocation());
    constexpr Direction to_host_direction = from_host ? Direction::on_host : Direction::download;
    backend::copy_rows(row_copy(source.view, target.view()),
                       to_host ? to_host_direction : Direction::upload, pinned, call.stream());
    target.commit();
    if (to_host && !pinned && (from_host || !is_mat<Bare<To>>)) {
      backend::synchronize_stream(call.stream());
    }
    call.finish();
  }
}

}  // namespace detail

/// Copies a `PinnedMat` or `HostView` to the device. From pinned memory it is asynchronous: leave
/// the source unchanged until the stream gets there. Ordinary memory has been read when it returns.
template <class From, class To,
          detail::Require<detail::is_matrix<From> && detail::is_matrix<To>> = 0>
void upload(const From& from, To&& to, const Stream& stream = Stream::synchronous()) {
  static_assert(From::space == Space::host && detail::Bare<To>::space == Space::device,
                "pitchmat: upload goes from host memory to device memory");
  detail::transfer("upload", from, std::forward<To>(to), stream);
}

/// Copies from the device to a `PinnedMat` or `HostView`. Into pinned memory it is asynchronous.
/// Into ordinary memory it blocks until the pixels are there.
template <class From, class To,
          detail::Require<detail::is_matrix<From> && detail::is_matrix<To>> = 0>
void download(const From& from, To&& to, const Stream& stream = Stream::synchronous()) {
  static_assert(From::space == Space::device && detail::Bare<To>::space == Space::host,
                "pitchmat: download goes from device memory to host memory");
  detail::transfer("download", from, std::forward<To>(to), stream);
}

PITCHMAT_END_NAMESPACE
