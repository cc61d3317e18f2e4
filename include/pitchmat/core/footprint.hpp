#pragma once

#include <cstddef>
#include <cstdint>

#include "pitchmat/core/config.hpp"
#include "pitchmat/core/view.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// The bytes that a view covers.
struct Footprint {
  std::uintptr_t address = 0;
  std::size_t pitch = 0;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;

  [[nodiscard]] bool empty() const { return rows == 0 || row_bytes == 0; }
  [[nodiscard]] std::size_t span() const { return empty() ? 0 : ((rows - 1) * pitch) + row_bytes; }
  [[nodiscard]] std::uintptr_t end() const { return address + span(); }

  /// Whether any of the bytes in [from, to) is covered.
  [[nodiscard]] bool touches(std::uintptr_t from, std::uintptr_t to) const {
    const std::size_t row =
        from < address + row_bytes ? 0 : ((from - address - row_bytes) / pitch) + 1;
    return row < rows && address + (row * pitch) < to;
  }

  friend bool operator==(const Footprint& a, const Footprint& b) {
    return a.address == b.address && a.row_bytes == b.row_bytes && a.rows == b.rows &&
           (a.rows == 1 || a.pitch == b.pitch);
  }
};

template <class T, int C, Space S>
Footprint footprint_of(const View<T, C, S>& view) {
  return {reinterpret_cast<std::uintptr_t>(view.data()), view.pitch(), view.row_bytes(),
          static_cast<std::size_t>(view.rows())};
}

/// Whether two views share a byte. Exact, so regions side by side in one parent do not.
inline bool overlap(const Footprint& a, const Footprint& b) {
  if (a.empty() || b.empty() || a.end() <= b.address || b.end() <= a.address) {
    return false;
  }
  const Footprint& lower = a.address <= b.address ? a : b;
  const Footprint& upper = a.address <= b.address ? b : a;
  // At equal pitches, every later row lies against `lower` as the first one does.
  const std::size_t rows = a.pitch == b.pitch ? 1 : upper.rows;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uintptr_t from = upper.address + (row * upper.pitch);
    if (lower.touches(from, from + upper.row_bytes)) {
      return true;
    }
  }
  return false;
}

}  // namespace detail
PITCHMAT_END_NAMESPACE
