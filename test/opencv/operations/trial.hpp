#pragma once

#include <opencv2/core.hpp>

#include <cmath>
#include <string>
#include <vector>

#include "opencv/operations/table.hpp"
#include "pitchmat/opencv.hpp"

// Random arguments for an operation of the table, and the check of its result.

namespace sweep {

/// Over the depth's range, or if `small` a few whole numbers, among which are zeros and ties.
inline cv::Mat noise(cv::RNG& random, cv::Size size, int type, bool small = false) {
  const double reach[] = {300, 150, 70000, 35000, 100000, 100, 100, 100};
  const double high = small ? 4 : reach[CV_MAT_DEPTH(type)];
  const bool is_unsigned = CV_MAT_DEPTH(type) == CV_8U || CV_MAT_DEPTH(type) == CV_16U;
  cv::Mat values(size.height, size.width * CV_MAT_CN(type), small ? CV_32S : CV_64F);
  random.fill(values, cv::RNG::UNIFORM, is_unsigned ? 0 : -high, high);
  values.convertTo(values, CV_MAT_DEPTH(type));
  return values.reshape(CV_MAT_CN(type));
}

inline Host random_arguments(cv::RNG& random, int type, bool with_mask) {
  const bool small = random(3) == 0;
  const cv::Size size(random(5) == 0 ? random.uniform(1, 4) : random.uniform(4, 70),
                      random.uniform(1, 7));
  Host x{noise(random, size, type, small), noise(random, size, type, small), {}, {}, -1,
         random.uniform(0, 1 << 20)};
  if (with_mask) {
    x.mask = noise(random, size, CV_8U, true) & 2;
  }
  for (double& value : x.s.val) {
    value = (small ? random.uniform(-8, 16) : random.uniform(-400, 1200)) / 4.0;
  }
  // The mixtures that have kernels of their own come up more often.
  const int depths[] = {
      -1, -1, -1, -1, CV_32F, CV_32F, CV_16S, CV_8U, random.uniform(0, 8), random.uniform(0, 8)};
  x.dtype = depths[random(10)];
  return x;
}

/// The pixels on the device: whole, or as a region at some offset in a parent of other values.
inline gpu::GpuMat place(cv::RNG& random, const cv::Mat& pixels) {
  if (pixels.empty() || random(3) == 0) {
    return gpu::GpuMat(pixels);
  }
  const cv::Rect region({random.uniform(0, 17), random.uniform(0, 2)}, pixels.size());
  const cv::Mat parent =
      noise(random, {region.br().x + random.uniform(0, 3), region.br().y + 1}, pixels.type());
  pixels.copyTo(parent(region));
  return gpu::GpuMat(parent)(region);
}

inline Device place(cv::RNG& random, const Host& x) {
  return {place(random, x.a), place(random, x.b), place(random, x.mask), x.s, x.dtype, x.choice};
}

/// Says where two matrices first differ; nothing if they agree. `work` is the sources' depth.
inline std::string difference(const cv::Mat& found, const cv::Mat& expected, bool rounded,
                              int work) {
  if (found.size() != expected.size() || found.type() != expected.type()) {
    return cv::format("%dx%d %s, not %dx%d %s", found.cols, found.rows,
                      cv::typeToString(found.type()).c_str(), expected.cols, expected.rows,
                      cv::typeToString(expected.type()).c_str());
  }
  const cv::Mat_<double> got = wide(found).reshape(1);
  const cv::Mat_<double> wanted = wide(expected).reshape(1);
  const bool is_float = found.depth() > CV_32S;
  // OpenCV's resize has float weights even for doubles.
  const double relative =
      found.depth() == CV_16F ? 2e-3 : (work == CV_64F && found.depth() == CV_64F ? 1e-7 : 3e-5);
  for (int y = 0; y < got.rows; ++y) {
    for (int x = 0; x < got.cols; ++x) {
      const double a = got(y, x);
      const double b = wanted(y, x);
      const double allowed = rounded ? (is_float ? relative * (1 + std::fabs(b)) : 1) : 0;
      if (!(a == b || (std::isfinite(b) && std::fabs(a - b) <= allowed) ||
            (std::isnan(a) && std::isnan(b)))) {
        return cv::format("element %d of row %d is %.17g, not %.17g", x, y, a, b);
      }
    }
  }
  return {};
}

/// One call of an operation, and what it should give.
struct Trial {
  const Operation& operation;
  Host host;
  Device device;
  cv::Mat whole;

  Trial(const Operation& given, cv::RNG& random, int type, bool with_mask)
      : operation(given),
        host(random_arguments(
            random, type,
            with_mask && (CV_MAT_CN(type) <= 4 || (given.traits & masks_result) == 0))),
        device(place(random, host)),
        whole(given.expected(host)) {}

  /// What a destination that held `before` should hold.
  [[nodiscard]] cv::Mat after(const cv::Mat& before) const {
    if ((operation.traits & masks_result) == 0 || host.mask.empty()) {
      return whole;
    }
    const bool kept = before.size() == whole.size() && before.type() == whole.type();
    cv::Mat result = kept ? before.clone() : cv::Mat(cv::Mat::zeros(whole.size(), whole.type()));
    whole.copyTo(result, host.mask);
    return result;
  }

  [[nodiscard]] std::string fault(const cv::Mat& found, const cv::Mat& expected) const {
    const std::string text =
        difference(found, expected, (operation.traits & rounds) != 0, host.a.depth());
    return text.empty()
               ? text
               : cv::format("%s of %dx%d %s, %s, dtype %d, choice %d: %s", operation.name,
                            host.a.cols, host.a.rows, cv::typeToString(host.a.type()).c_str(),
                            host.mask.empty() ? "no mask" : "masked", host.dtype, host.choice,
                            text.c_str());
  }
};

inline std::vector<int> types_of(const Operation& operation) {
  std::vector<int> types;
  for (int depth = CV_8U; depth <= CV_16F; ++depth) {
    for (int channels = 1; channels <= ((operation.traits & any_channels) != 0 ? 5 : 4);
         ++channels) {
      if (operation.takes(CV_MAKETYPE(depth, channels))) {
        types.push_back(CV_MAKETYPE(depth, channels));
      }
    }
  }
  return types;
}

}  // namespace sweep
