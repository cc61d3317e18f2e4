#pragma once

// Iterators over any view, for Thrust's and CUB's algorithms.

#include <thrust/iterator/iterator_categories.h>
#include <thrust/iterator/iterator_facade.h>
#include <thrust/iterator/iterator_traits.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/view.hpp"

PITCHMAT_BEGIN_NAMESPACE

/// A random-access iterator that goes along each row in turn and steps over the gaps between them.
/// Thrust knows which side it is on; only that side may dereference it.
template <class Value, Space S>
class PitchedIterator : public ::thrust::iterator_facade<
                            PitchedIterator<Value, S>, std::remove_const_t<Value>,
                            std::conditional_t<S == Space::device, ::thrust::device_system_tag,
                                               ::thrust::host_system_tag>,
                            ::thrust::random_access_traversal_tag, Value&, std::ptrdiff_t> {
 public:
  PitchedIterator() = default;

  /// At the start of rows of `per_row` values, `pitch` bytes apart.
  PITCHMAT_HD PitchedIterator(Value* data, std::ptrdiff_t per_row, std::size_t pitch)
      : data_(data),
        per_row_(per_row),
        gap_(static_cast<std::ptrdiff_t>(pitch) - (per_row * std::ptrdiff_t{sizeof(Value)})) {}

 private:
  friend class ::thrust::iterator_core_access;

  [[nodiscard]] PITCHMAT_HD Value& dereference() const {
    using Byte = std::conditional_t<std::is_const_v<Value>, const unsigned char, unsigned char>;
    Byte* place = reinterpret_cast<Byte*>(data_ + index_);
    if (gap_ != 0) {
      place += index_ / per_row_ * gap_;
    }
    return *reinterpret_cast<Value*>(place);
  }

  [[nodiscard]] PITCHMAT_HD bool equal(const PitchedIterator& other) const {
    return index_ == other.index_;
  }
  [[nodiscard]] PITCHMAT_HD std::ptrdiff_t distance_to(const PitchedIterator& other) const {
    return other.index_ - index_;
  }
  PITCHMAT_HD void advance(std::ptrdiff_t count) { index_ += count; }
  PITCHMAT_HD void increment() { ++index_; }
  PITCHMAT_HD void decrement() { --index_; }

  Value* data_ = nullptr;
  std::ptrdiff_t per_row_ = 0;
  std::ptrdiff_t gap_ = 0;
  std::ptrdiff_t index_ = 0;
};

/// The values of a view in row order. Like the view, it owns nothing.
template <class Value, Space S>
class PitchedRange {
 public:
  /// Over `rows` rows of `per_row` values, `pitch` bytes apart.
  PITCHMAT_HD PitchedRange(Value* data, int rows, std::ptrdiff_t per_row, std::size_t pitch)
      : begin_(data, per_row, pitch), size_(rows * per_row) {}

  [[nodiscard]] PITCHMAT_HD PitchedIterator<Value, S> begin() const { return begin_; }
  [[nodiscard]] PITCHMAT_HD PitchedIterator<Value, S> end() const { return begin_ + size_; }
  [[nodiscard]] PITCHMAT_HD std::ptrdiff_t size() const { return size_; }

 private:
  PitchedIterator<Value, S> begin_;
  std::ptrdiff_t size_;
};

/// Every channel of every pixel, as `T`s. For a matrix, pass `mat.view(stream)`.
template <class T, int C, Space S>
PITCHMAT_HD PitchedRange<T, S> element_range(const View<T, C, S>& view) {
  return {view.data(), view.rows(), std::ptrdiff_t{view.cols()} * C, view.pitch()};
}

/// Every pixel, as `view(y, x)` gives it: a `Pixel`, or with one channel the element.
template <class T, int C, Space S>
PITCHMAT_HD auto pixel_range(const View<T, C, S>& view) {
  using Value = std::remove_reference_t<decltype(view(0, 0))>;
  return PitchedRange<Value, S>(reinterpret_cast<Value*>(view.data()), view.rows(), view.cols(),
                                view.pitch());
}

PITCHMAT_END_NAMESPACE
