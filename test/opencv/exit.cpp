// Handles end quietly: after a reset, and as statics, whether they were made before the driver
// started or after, and with work still queued.

#include <optional>

#include "pitchmat/opencv.hpp"

namespace gpu = pitchmat::opencv;

namespace {

struct Handles {
  gpu::Stream stream;
  gpu::Event event;
  gpu::BufferPool pool{stream};
  gpu::GpuMat pooled = pool.getBuffer(64, 64, CV_8UC1);
  gpu::GpuMat plain{64, 64, CV_8UC1};
  gpu::HostMem pinned{64, 64, CV_8UC1};

  void queue_work() {
    plain.setTo(7, stream).copyTo(pooled, stream);
    pooled.download(pinned, stream);
    event.record(stream);
  }
};

// Destroyed after the driver has shut down.
gpu::GpuMat global;
std::optional<Handles> early;

/// Whether a matrix is refused after a reset, while a new one works.
bool survives_reset() {
  Handles old;
  old.queue_work();
  gpu::resetDevice();
  const gpu::GpuMat fresh(1, 1, CV_8UC1, 5);
  try {
    old.plain.setTo(1);
  } catch (const cv::Exception&) {
    return cv::Mat(fresh).at<uchar>(0) == 5;
  }
  return false;
}

}  // namespace

int main() {
  if (gpu::getCudaEnabledDeviceCount() == 0) {
    return 77;
  }
  if (!survives_reset()) {
    return 1;
  }
  global.create(2, 2, CV_8UC1);
  early.emplace().queue_work();
  static Handles late;
  late.queue_work();
}
