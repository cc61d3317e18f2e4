#pragma once

#include <opencv2/core.hpp>

#include <cstddef>
#include <utility>
#include <vector>

#include "pitchmat/core/config.hpp"
#include "pitchmat/opencv/arrays.hpp"
#include "pitchmat/opencv/gpu_mat.hpp"
#include "pitchmat/opencv/stream.hpp"

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {

/// A shared handle to an array of any number of dimensions in device memory, such as a network's
/// input. Operations take its planes, as `GpuMat`s.
class GpuMatND {
 public:
  using SizeArray = std::vector<int>;
  using StepArray = std::vector<std::size_t>;
  using IndexArray = std::vector<int>;

  /// Empty.
  GpuMatND() = default;

  /// Uninitialised and continuous, from the default allocator.
  GpuMatND(const SizeArray& sizes, int type);

  /// Over device memory that stays the caller's. `steps` is empty, or lacks only the last.
  GpuMatND(const SizeArray& sizes, int type, void* memory, const StepArray& steps = {});

  /// Gets new memory, unless it owns the whole of an array of this size and type already.
  void create(const SizeArray& sizes, int type);

  /// Drops this handle's share of the memory.
  void release() { *this = {}; }

  /// Exchanges two handles.
  void swap(GpuMatND& m) noexcept { std::swap(*this, m); }

  /// A deep, continuous copy.
  [[nodiscard]] GpuMatND clone(Stream& stream = Stream::Null()) const;

  /// A part that shares the memory, given a range for each dimension.
  GpuMatND operator()(const std::vector<cv::Range>& ranges) const;

  /// A region of one plane, sharing the memory. `idx` has all but the last two indices.
  [[nodiscard]] GpuMat createGpuMatHeader(const IndexArray& idx, cv::Range rowRange,
                                          cv::Range colRange) const;

  /// The only plane, sharing the memory. Throws if there are several.
  [[nodiscard]] GpuMat createGpuMatHeader() const;

  /// Deep copies of those two.
  GpuMat operator()(const IndexArray& idx, cv::Range rowRange, cv::Range colRange) const {
    return createGpuMatHeader(idx, rowRange, colRange).clone();
  }
  operator GpuMat() const { return createGpuMatHeader().clone(); }

  /// Copies from a host array, or to a `cv::Mat`.
  void upload(InputArray src, Stream& stream = Stream::Null());
  void download(OutputArray dst, Stream& stream = Stream::Null()) const;

  // These mean what they do on a cv::Mat.
  [[nodiscard]] bool isContinuous() const { return (flags & cv::Mat::CONTINUOUS_FLAG) != 0; }
  [[nodiscard]] bool isSubmatrix() const { return (flags & cv::Mat::SUBMATRIX_FLAG) != 0; }
  [[nodiscard]] std::size_t elemSize() const { return CV_ELEM_SIZE(flags); }
  [[nodiscard]] std::size_t elemSize1() const { return CV_ELEM_SIZE1(flags); }
  [[nodiscard]] bool empty() const { return first_.empty(); }
  [[nodiscard]] int type() const { return CV_MAT_TYPE(flags); }
  [[nodiscard]] std::size_t total() const;

  /// Whether the memory is the caller's.
  [[nodiscard]] bool external() const { return !empty() && first_.refcount == nullptr; }

  /// The first element.
  [[nodiscard]] uchar* getDevicePtr() const { return first_.data; }

  /// The first size times the first step.
  [[nodiscard]] std::size_t totalMemSize() const { return empty() ? 0 : step[0] * size[0]; }

  int flags = 0;   ///< The type, and whether it is continuous or a part.
  int dims = 0;    ///< The number of dimensions.
  SizeArray size;  ///< The length of each.
  StepArray step;  ///< The bytes from one index to the next, in each.

 private:
  void describe(const SizeArray& sizes, int type, const StepArray& steps);
  [[nodiscard]] GpuMat rows_at(std::size_t offset, cv::Size shape, std::size_t pitch) const;

  GpuMat first_;  // The first element, which holds the memory.
};

}  // namespace opencv
PITCHMAT_END_NAMESPACE
