#pragma once

#include <opencv2/core.hpp>

#include <cstddef>
#include <utility>

#include "pitchmat/memory/transfer.hpp"
#include "pitchmat/opencv/bridge.hpp"
#include "pitchmat/opencv/implementation/core/allocators.cuh"
#include "pitchmat/opencv/implementation/core/arrays.cuh"
#include "pitchmat/ops/fill.hpp"

// Between host arrays and the device.

PITCHMAT_BEGIN_NAMESPACE
namespace opencv {
namespace detail {

/// The elements of a host array that has as many as `like`, in its rows. A vector is one row or one
/// column, as it suits.
template <class T>
HostView<T> host_elements(const cv::Mat& host, const Mat<T>& like) {
  T* data = reinterpret_cast<T*>(host.data);
  return host.isContinuous() ? HostView<T>(data, like.size())
                             : HostView<T>(data, like.size(), host.step[0]);
}

PITCHMAT_NOINLINE inline void upload_pixels(const cv::Mat& from, const GpuMat& to,
                                            const Stream& stream) {
  with_element_size(to.elemSize1(), [&](auto tag) {
    const auto device = typed<typename decltype(tag)::type>(to);
    pitchmat::upload(host_elements(from, device), device, native(stream));
  });
}

PITCHMAT_NOINLINE inline void download_pixels(const GpuMat& from, const cv::Mat& to,
                                              const Stream& stream) {
  with_element_size(from.elemSize1(), [&](auto tag) {
    const auto device = typed<typename decltype(tag)::type>(from);
    pitchmat::download(device, host_elements(to, device), native(stream));
  });
}

/// Downloads to a host array that `check_destination` has passed.
inline void download_to(const GpuMat& from, OutputArray to, const Stream& stream) {
  if (from.empty()) {
    to.release();
  } else if (to.isMat() && !has_shape(to, from.size(), from.type())) {
    // The old pixels go only once the new are on their way. A pinned matrix stays pinned.
    cv::Mat fresh;
    fresh.allocator = to.getMatRef().allocator;
    fresh.create(from.size(), from.type());
    download_pixels(from, fresh, stream);
    to.getMatRef() = fresh;
  } else {
    to.create(from.size(), from.type());
    download_pixels(from, to.getMat(), stream);
  }
}

PITCHMAT_NOINLINE GpuMat input(InputArray array, Stream& stream) {
  Operation::note_stream(stream);
  if (array.isGpuMat()) {
    GpuMat mat = array.getGpuMat();
    if (const auto& storage = Internals::storage(mat)) {
      Operation::follow(device_of(storage->allocation));
    }
    return mat;
  }
  if (array.empty()) {
    return {};
  }
  GpuMat mat = temporary(array.size(), array.type(), stream);
  upload_pixels(array.getMat(), mat, stream);
  return mat;
}

PITCHMAT_NOINLINE Result::Result(OutputArray destination, cv::Size size, int type, Stream& stream,
                                 Keep keep)
    : destination_(destination), stream_(&stream) {
  check_destination(destination, size, type);
  const bool fits = has_shape(destination, size, type);
  if (destination.isGpuMat()) {
    mat_ = destination.getGpuMat();
    in_place_ = fits || destination.fixedSize();
    if (in_place_) {
      return;
    }
    mat_ = allocate(mat_.allocator, size, type, native(stream));
  } else {
    mat_ = temporary(size, type, stream);
  }
  if (keep == Keep::unmasked && fits) {
    upload_pixels(destination.getMat(), mat_, stream);
  } else if (keep == Keep::unmasked) {
    with_element_size(mat_.elemSize1(), [&](auto tag) {
      pitchmat::fill(0, typed<typename decltype(tag)::type>(mat_), native(stream));
    });
  }
}

PITCHMAT_NOINLINE void Result::commit() {
  if (!destination_.isGpuMat()) {
    download_to(mat_, destination_, *stream_);
  } else if (!in_place_) {
    destination_.getGpuMatRef() = mat_;
  }
}

}  // namespace detail

GpuMat::GpuMat(InputArray arr, Allocator* source) : GpuMat(source) {
  upload(arr);
}

GpuMat::operator cv::Mat() const {
  cv::Mat host;
  download(host);
  return host;
}

void GpuMat::upload(InputArray arr) {
  upload(arr, Stream::Null());
}

PITCHMAT_NOINLINE void GpuMat::upload(InputArray arr, Stream& stream) {
  detail::guarded("upload", [&] {
    if (arr.isGpuMat()) {
      arr.getGpuMat().copyTo(*this, stream);
    } else if (arr.empty()) {
      release();
    } else {
      detail::Result result(*this, arr.size(), arr.type(), stream);
      detail::upload_pixels(arr.getMat(), result.mat(), stream);
      result.commit();
    }
  });
}

void GpuMat::download(OutputArray dst) const {
  download(dst, Stream::Null());
}

PITCHMAT_NOINLINE void GpuMat::download(OutputArray dst, Stream& stream) const {
  detail::guarded("download", [&] {
    if (dst.isGpuMat()) {
      copyTo(dst, stream);
    } else {
      detail::check_destination(dst, size(), type());
      detail::download_to(*this, dst, stream);
    }
  });
}

}  // namespace opencv
PITCHMAT_END_NAMESPACE
