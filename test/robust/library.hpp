#pragma once

#include <functional>

#include "pitchmat/core/view.hpp"
#include "pitchmat/memory/buffer_pool.hpp"
#include "pitchmat/memory/mat.hpp"
#include "pitchmat/runtime/stream.hpp"

/// What a shared library built with hidden visibility offers. Each has its own copy of pitchmat's
/// code and kernels, and of the CUDA runtime.
struct Library {
  using Mat = pitchmat::Mat<int>;
  using Stream = pitchmat::Stream;

  Stream (*new_stream)();
  Mat (*filled)(pitchmat::Size size, int value, const Stream& stream);
  pitchmat::PinnedMat<int> (*pinned)(pitchmat::Size size, int value);
  void (*upload)(pitchmat::HostView<int> from, Mat& to, const Stream& stream);
  void (*add)(const Mat& a, const Mat& b, Mat& to, const Stream& stream);
  void (*drop)(Mat& mat);
  void (*enqueue)(const Stream& stream, const std::function<void()>& callback);
  void (*synchronize)(const Stream& stream);
  pitchmat::PoolStatistics (*statistics)();

  /// The name of the type that this library catches from the call.
  const char* (*caught)(const std::function<void()>& call);
};

__attribute__((visibility("default"))) Library left_library();
__attribute__((visibility("default"))) Library right_library();
