#pragma once

#include <cstddef>
#include <vector>

#include "pitchmat/backend/backend.hpp"
#include "pitchmat/core/config.hpp"
#include "pitchmat/core/depth.hpp"
#include "pitchmat/core/footprint.hpp"
#include "pitchmat/core/view.hpp"
#include "pitchmat/memory/allocation.hpp"
#include "pitchmat/memory/device_pool.hpp"
#include "pitchmat/memory/operand.hpp"
#include "pitchmat/runtime/call.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace detail {

/// Rows of bytes that a kernel may read.
struct Readable {
  const unsigned char* data;
  std::size_t pitch;
};

/// Turns the matrices of one launch into bare pointers. It notes their use on the stream, and
/// copies aside any source that the launch would overwrite before reading.
class Binding {
 public:
  explicit Binding(const Call& call) : call_(&call) {}

  /// Whether every matrix so far could be walked as one long row.
  [[nodiscard]] bool continuous() const { return continuous_; }

  /// Destinations come first.
  template <class T, int C>
  void write(const View<T, C>& view) {
    written_[count_++] = {footprint_of(view), sizeof(T)};
    continuous_ = continuous_ && view.continuous();
  }

  template <class T, int C>
  Readable read(const Held<const T, C>& source) {
    return read(source.view.data(), {footprint_of(source.view), sizeof(T)}, source.allocation);
  }

 private:
  struct Region {
    Footprint bytes;
    std::size_t element;
  };

  Readable read(const void* data, const Region& region, const AllocationPtr& allocation) {
    note_use(allocation, call_->timeline());
    const Footprint& bytes = region.bytes;
    if (!overwritten(region)) {
      continuous_ = continuous_ && (bytes.rows <= 1 || bytes.pitch == bytes.row_bytes);
      return {static_cast<const unsigned char*>(data), bytes.pitch};
    }
    copies_.push_back(allocate_on_device(bytes.row_bytes * bytes.rows, *call_));
    Allocation& copy = *copies_.back();
    copy.use(call_->timeline());
    backend::copy_rows(
        {data, bytes.pitch, copy.data(), bytes.row_bytes, bytes.row_bytes, bytes.rows},
        Direction::on_device, true, call_->stream());
    return {static_cast<const unsigned char*>(copy.data()), bytes.row_bytes};
  }

  // A source that is the destination is safe: each element is read by the thread that writes it.
  [[nodiscard]] bool overwritten(const Region& source) const {
    for (int i = 0; i < count_; ++i) {
      const Region& target = written_[i];
      const bool same = source.bytes == target.bytes && source.element == target.element;
      if (!same && overlap(source.bytes, target.bytes)) {
        return true;
      }
    }
    return false;
  }

  const Call* call_;
  Region written_[max_channels];
  int count_ = 0;
  bool continuous_ = true;
  std::vector<AllocationPtr> copies_;
};

}  // namespace detail
PITCHMAT_END_NAMESPACE
