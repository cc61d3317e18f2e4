#pragma once

#include <opencv2/core.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "opencv/operations/table.hpp"

// What the table's expected results are made with. Most are found in doubles and then stored.

namespace reference {

inline bool is_integer(int type) {
  return CV_MAT_DEPTH(type) <= CV_32S;
}

inline cv::Mat each(const cv::Mat& doubles, double (*function)(double)) {
  cv::Mat result = doubles.clone();
  for (double& value : cv::Mat_<double>(result.reshape(1))) {
    value = function(value);
  }
  return result;
}

inline cv::Mat each(const cv::Mat& a, const cv::Mat& b, double (*function)(double, double)) {
  cv::Mat result = wide(a);
  const cv::Mat other = wide(b);
  for (std::size_t i = 0; i < a.total() * a.channels(); ++i) {
    result.ptr<double>()[i] = function(result.ptr<double>()[i], other.ptr<double>()[i]);
  }
  return result;
}

/// Saturated. OpenCV's own conversion is not, beyond the range of an int.
inline cv::Mat stored(const cv::Mat& values, int depth) {
  const auto clamp = [](double v) {
    return std::isnan(v) ? 0 : std::fmax(std::fmin(v, INT32_MAX), INT32_MIN);
  };
  cv::Mat result;
  (is_integer(depth) ? each(wide(values), clamp) : wide(values)).convertTo(result, depth);
  return result;
}

inline cv::Mat like(const Host& x, const cv::Mat& values) {
  return stored(values, x.a.depth());
}

inline cv::Mat as_asked(const Host& x, const cv::Mat& values) {
  return stored(values, x.dtype < 0 ? x.a.depth() : x.dtype);
}

/// The low bytes of whole numbers.
inline cv::Mat wrapped(const cv::Mat& doubles, int type) {
  cv::Mat result(doubles.size(), type);
  for (std::size_t i = 0; i < result.total() * result.channels(); ++i) {
    const auto whole = static_cast<std::int64_t>(doubles.ptr<double>()[i]);
    std::memcpy(result.data + (i * result.elemSize1()), &whole, result.elemSize1());
  }
  return result;
}

inline cv::Mat number(double value, int depth) {
  return stored(cv::Mat_<double>(1, 1, value), depth);
}

inline cv::Mat every(const Host& x, const cv::Scalar& pixel) {
  return {x.a.size(), CV_64FC(x.a.channels()), pixel};
}

inline cv::Mat every(const Host& x, double value) {
  return cv::Mat_<double>(x.a.rows, x.a.cols * x.a.channels(), value).reshape(x.a.channels());
}

/// The arguments' Scalar as an image.
inline cv::Mat flat(const Host& x) {
  return every(x, x.s);
}

inline cv::Mat ratio(const cv::Mat& a, const cv::Mat& b) {
  return each(a, b, [](double top, double bottom) { return bottom == 0 ? 0 : top / bottom; });
}

inline cv::Mat compared(const cv::Mat& a, const cv::Mat& b, int how) {
  cv::Mat result;
  cv::compare(a.reshape(1), b.reshape(1), result, how);
  return result.reshape(a.channels());
}

inline cv::Mat bytes(const cv::Mat& mat) {
  return cv::Mat(mat.rows, mat.cols * static_cast<int>(mat.elemSize()), CV_8U, mat.data, mat.step)
      .clone();
}

inline cv::Mat from_bytes(const Host& x, const cv::Mat& rows) {
  return cv::Mat(x.a.size(), x.a.type(), rows.data).clone();
}

inline double squares(double x, double y) {
  return (x * x) + (y * y);
}

inline double angle(double x, double y) {
  const double radians = std::atan2(y, x);
  return radians < 0 ? radians + (2 * CV_PI) : radians;
}

inline cv::Mat of_pairs(const cv::Mat& pairs, double (*function)(double, double)) {
  cv::Mat parts[2];
  cv::split(pairs, parts);
  return each(parts[0], parts[1], function);
}

inline cv::Mat paired(const cv::Mat& first, const cv::Mat& second) {
  cv::Mat result;
  cv::merge(std::vector{first, second}, result);
  return result;
}

template <class Function>
cv::Mat by_channel(const Host& x, Function function) {
  std::vector<cv::Mat> planes;
  cv::split(wide(x.a), planes);
  for (cv::Mat& plane : planes) {
    plane = function(plane);
  }
  cv::Mat result;
  cv::merge(planes, result);
  return like(x, result);
}

/// Zero outside the mask.
inline cv::Mat selected(const Host& x, const cv::Mat& doubles) {
  cv::Mat result = every(x, 0);
  doubles.copyTo(result, x.mask);
  return result;
}

inline cv::Mat total(const Host& x, const cv::Mat& terms) {
  return {1, 1, terms.type(), cv::sum(selected(x, terms))};
}

inline int extremes_depth(const Host& x) {
  return is_integer(x.a.type()) ? CV_32S : (x.a.depth() == CV_64F ? CV_64F : CV_32F);
}

/// Of all channels under the mask, and the first index of each.
struct Extremes {
  double low = 0;
  double high = 0;
  int low_at = -1;
  int high_at = -1;

  explicit Extremes(const Host& x) {
    const cv::Mat values = wide(x.a);
    const cv::Mat chosen = selected(x, every(x, 1));
    for (int i = 0; i < static_cast<int>(values.total()) * values.channels(); ++i) {
      const double value = values.ptr<double>()[i];
      if (chosen.ptr<double>()[i] != 0 && (low_at < 0 || value < low)) {
        low = value;
        low_at = i;
      }
      if (chosen.ptr<double>()[i] != 0 && (high_at < 0 || value > high)) {
        high = value;
        high_at = i;
      }
    }
  }
};

}  // namespace reference
