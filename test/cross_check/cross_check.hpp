#pragma once

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "support/check.hpp"

/// A board's starting pixels as OpenCV holds them.
template <class T, int C>
cv::Mat on_cpu(const Image<T, C>& image) {
  cv::Mat result(image.mat.rows(), image.mat.cols(), CV_MAKETYPE(cv::DataType<T>::depth, C));
  for (int y = 0; y < result.rows; ++y) {
    for (int i = 0; i < result.cols * C; ++i) {
      result.ptr<T>(y)[i] = static_cast<T>(image(y, i / C, i % C));
    }
  }
  return result;
}

/// Requires that a board holds what OpenCV computed.
inline void expect_same(const Board& ours, const cv::Mat& theirs, Tolerance tolerance = {}) {
  cv::Mat numbers;
  theirs.convertTo(numbers, CV_64F);
  // The two need not agree on the sign of zero.
  tolerance.absolute += 1e-300;
  ours.expect(
      [&](int y, int x, int c) { return numbers.ptr<double>(y)[(x * numbers.channels()) + c]; },
      tolerance);
}

/// The operands of one trial, on the CPU.
struct Cpu {
  cv::Mat a;
  cv::Mat b;
  cv::Mat mask;
  cv::Mat to;
};

/// Runs an operation of ours and one of OpenCV's on the same ordinary values.
template <class From, class To, int C, bool Masked = false, class Operation>
void cross_check(Operation ours, const std::function<void(Cpu&)>& theirs,
                 Tolerance tolerance = {}) {
  for (Trial& trial : trials()) {
    const Image<From, C> a(trial, Content::ordinary);
    const Image<From, C> b(trial, Content::ordinary);
    const Image<u8> mask(trial, Content::mask);
    const Image<To, C> to(trial, Content::ordinary);
    Cpu cpu{on_cpu(a), on_cpu(b), on_cpu(mask), on_cpu(to)};
    theirs(cpu);
    if constexpr (Masked) {
      ours(a.mat, b.mat, pm::masked(to.mat, mask.mat), trial.stream);
    } else {
      ours(a.mat, b.mat, to.mat, trial.stream);
    }
    expect_same(to, cpu.to, tolerance);
  }
}

/// An operation of OpenCV's for `cross_check`, over the members of `cpu`.
#define OPENCV(...) [&](Cpu& cpu) { __VA_ARGS__; }

/// For results that went through float arithmetic: within 1 for integers.
template <class T>
Tolerance scaled() {
  return std::is_integral_v<T> ? Tolerance{0, 1} : Tolerance{1e-6, 1e-4};
}
