#pragma once

#include <opencv2/core.hpp>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/gpu_mat.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// A matrix in pinned host memory, which transfers read and write asynchronously. It is a `cv::Mat`
/// with a pinned allocator, so OpenCV's functions take it. Its memory is reused only once its
/// transfers are over.
class HostMem : public cv::Mat {
 public:
  /// For transfers either way; also reachable by kernels; for uploads only.
  enum AllocType { PAGE_LOCKED = 1, SHARED = 2, WRITE_COMBINED = 4 };

  /// For the `allocator` field of any `cv::Mat`, or for `cv::Mat::setDefaultAllocator`.
  static cv::MatAllocator* getAllocator(AllocType kind = PAGE_LOCKED);

  /// Empty.
  HostMem() : HostMem(PAGE_LOCKED) {}
  explicit HostMem(AllocType kind);

  /// Uninitialised, with packed rows.
  HostMem(int height, int width, int type, AllocType kind = PAGE_LOCKED);
  HostMem(cv::Size extent, int type, AllocType kind = PAGE_LOCKED);

  /// A copy of an array.
  explicit HostMem(InputArray arr, AllocType kind = PAGE_LOCKED);

  /// A copy is shallow. So is a move, which would otherwise take the allocator away.
  HostMem(const HostMem&) = default;
  HostMem& operator=(const HostMem&) = default;
  ~HostMem() = default;

  /// Exchanges two handles.
  void swap(HostMem& b) noexcept;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): these keep the memory pinned.

  /// A deep copy of the same kind, made once the transfers that use this one are over.
  [[nodiscard]] HostMem clone() const;

  /// Gets new memory, unless it has this size and type already.
  void create(int height, int width, int type) { create(cv::Size(width, height), type); }
  void create(cv::Size extent, int type);

  /// The same elements with other numbers of channels and rows; 0 keeps a number.
  [[nodiscard]] HostMem reshape(int cn, int height = 0) const;

  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  /// A plain `cv::Mat` that shares the memory, and keeps it alive.
  [[nodiscard]] cv::Mat createMatHeader() const;

  /// A `GpuMat` that shares the memory, and keeps it alive. Throws unless the kind is `SHARED`.
  [[nodiscard]] GpuMat createGpuMatHeader() const;

  AllocType alloc_type;  ///< The kind of memory that `create` gets.
};

/// Exchanges two handles.
inline void swap(HostMem& a, HostMem& b) noexcept {
  a.swap(b);
}

/// Pins a continuous matrix where it is, and keeps its memory until `unregisterPageLocked`.
void registerPageLocked(cv::Mat& m);

/// Waits for the matrix's transfers, and unpins it.
void unregisterPageLocked(cv::Mat& m);

}  // namespace opencv
PITCHMAT_END_NAMESPACE
