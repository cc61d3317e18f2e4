#pragma once

#include <cstddef>
#include <vector>

#include "pitchmat/memory/mat.hpp"
#include "pitchmat/memory/transfer.hpp"
#include "support/support.hpp"

/// A device matrix's elements in row order, once the stream's work is over.
template <class T, int C>
std::vector<T> elements_of(const pm::Mat<T, C>& mat,
                           const pm::Stream& stream = pm::Stream::synchronous()) {
  std::vector<T> elements(static_cast<std::size_t>(mat.size().area()) * C);
  pm::download(mat, pm::host_view<C>(elements, mat.size()), stream);
  return elements;
}

/// Whether a pinned matrix has pixels, and each is `value`.
inline bool holds_only(const pm::PinnedMat<s32>& mat, s32 value) {
  bool same = !mat.empty();
  for (int y = 0; y < mat.rows(); ++y) {
    for (int x = 0; x < mat.cols(); ++x) {
      same = same && mat(y, x) == value;
    }
  }
  return same;
}

/// The same for a device matrix, once the stream's work is over.
inline bool holds_only(const pm::Mat<s32>& mat, s32 value,
                       const pm::Stream& stream = pm::Stream::synchronous()) {
  const std::vector<s32> elements = elements_of(mat, stream);
  return !elements.empty() && elements == std::vector<s32>(elements.size(), value);
}
