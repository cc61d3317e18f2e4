#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/error.hpp"
#include "pitchmat/core/geometry.hpp"
#include "pitchmat/core/meta.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/memory/transfer.hpp"
#include "pitchmat/runtime/call.hpp"
#include "pitchmat/runtime/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// A list as a kernel sees it. Trivially copyable, so a kernel takes it by value.
template <class T>
struct ListView {
  T* items;
  std::int32_t* found;  ///< How many items were found, which may be more than the capacity.
  int capacity;

  /// How many items it holds.
  [[nodiscard]] PITCHMAT_HD int size() const { return detail::least(*found, capacity); }
};

namespace detail {

/// A list is one row of words: its count, padding up to 16 bytes, and its items.
inline constexpr int list_header_words = 4;

inline Size list_size(int capacity, std::size_t item_bytes) {
  const std::size_t most = std::size_t{highest<int> - list_header_words} * 4 / item_bytes;
  if (capacity < 0 || static_cast<std::size_t>(capacity) > most) {
    throw_invalid_argument("List", "the capacity is ", capacity, " but must be from 0 to ",
                           least(most, std::size_t{highest<int>}));
  }
  return {list_header_words + static_cast<int>(divide_up(capacity * item_bytes, 4)), 1};
}

struct ListAccess {
  template <class List>
  static auto& words(List& list) {
    return list.words_;
  }

  template <class List>
  static int& capacity(List& list) {
    return list.capacity_;
  }
};

}  // namespace detail

/// A shared handle to room for a number of findings, and the count of those that were found; use
/// `DeviceList` or `PinnedList`. An operation that finds more than fit keeps the first ones, and
/// counts them all. It is copied, dropped and used on streams as a matrix is.
template <class T, Space S>
class BasicList {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16,
                "pitchmat: a list's items are trivially copyable, and aligned to at most 16 bytes");

 public:
  using value_type = T;

  /// Without memory. Only `download` can write to it, and allocates it.
  BasicList() = default;

  /// Holds nothing yet. With a stream, device memory is allocated in that stream's order. A
  /// capacity of 0 only counts. Throws `InvalidArgument` or `OutOfMemory`.
  explicit BasicList(int capacity, const Stream& stream = Stream::synchronous())
      : words_(detail::list_size(capacity, sizeof(T)), stream), capacity_(capacity) {
    if constexpr (S == Space::device) {
      const detail::Call call("List", stream, words_.device().index());
      detail::note_use(detail::MatAccess::allocation(words_), call.timeline());
      detail::backend::zero(words_.data(), words_.row_bytes(), call.stream());
      call.finish_or_share_wait();
    } else {
      *words_.data() = 0;
    }
  }

  /// How many items it has room for.
  [[nodiscard]] int capacity() const { return words_.empty() ? 0 : capacity_; }

  /// For the user's own work on that stream, which the memory then outlives. Keep the list until
  /// that work has been queued.
  [[nodiscard]] ListView<T> view(const Stream& stream) const {
    static_cast<void>(words_.view(stream));
    return view();
  }

  /// A bare view: keeping the list until the work on it is over is the caller's care.
  [[nodiscard]] ListView<T> view() const {
    std::int32_t* const first = words_.data();
    return {first == nullptr ? nullptr : reinterpret_cast<T*>(first + detail::list_header_words),
            first, capacity()};
  }

  // The rest are for a PinnedList. They do not wait for a download.

  /// How many items were found, with those that did not fit.
  [[nodiscard]] int found() const { return words_.empty() ? 0 : *on_host().found; }

  /// Whether more were found than fit.
  [[nodiscard]] bool overflowed() const { return found() > capacity(); }

  /// How many items it holds.
  [[nodiscard]] int size() const { return detail::least(found(), capacity()); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] T* begin() const { return on_host().items; }
  [[nodiscard]] T* end() const { return begin() + size(); }

  /// Not checked.
  T& operator[](int index) const { return begin()[index]; }

 private:
  friend struct detail::ListAccess;

  [[nodiscard]] ListView<T> on_host() const {
    static_assert(S == Space::host, "pitchmat: the host cannot read a DeviceList; download it");
    return view();
  }

  BasicMat<std::int32_t, 1, S> words_;
  int capacity_ = 0;
};

/// A list in device memory, which operations write.
template <class T>
using DeviceList = BasicList<T, Space::device>;

/// A list in pinned host memory, which `download` writes.
template <class T>
using PinnedList = BasicList<T, Space::host>;

/// Copies a list's count and its whole capacity in one asynchronous transfer. A `PinnedList`
/// without memory is allocated; any other needs the same capacity, or this throws
/// `InvalidArgument`.
template <class T>
void download(const DeviceList<T>& from, PinnedList<T>& to,
              const Stream& stream = Stream::synchronous()) {
  auto& words = detail::ListAccess::words(to);
  const auto& source = detail::ListAccess::words(from);
  if (!words.empty() && (source.empty() || to.capacity() != from.capacity())) {
    detail::throw_invalid_argument("download", "the list has a capacity of ", from.capacity(),
                                   " but its destination ", to.capacity());
  }
  download(source, words, stream);
  detail::ListAccess::capacity(to) = from.capacity();
}

/// The same into a `PinnedList` that has its memory.
template <class T>
void download(const DeviceList<T>& from, const PinnedList<T>& to,
              const Stream& stream = Stream::synchronous()) {
  PinnedList<T> same = to;
  if (detail::ListAccess::words(same).empty() && !detail::ListAccess::words(from).empty()) {
    detail::throw_invalid_argument("download", "the destination is a constant list without memory");
  }
  download(from, same, stream);
}

/// Returns a copy of a list on the host. Blocks until the stream has finished.
template <class T>
[[nodiscard]] PinnedList<T> download(const DeviceList<T>& from,
                                     const Stream& stream = Stream::synchronous()) {
  const detail::Call call(
      "download", stream,
      detail::device_of(detail::MatAccess::allocation(detail::ListAccess::words(from))));
  call.refuse_capture("it returns a value to the host; use the form that takes a PinnedList");
  PinnedList<T> to;
  download(from, to, stream);
  if (!call.synchronous()) {
    call.timeline()->synchronize();
  }
  return to;
}

PITCHMAT_END_NAMESPACE
