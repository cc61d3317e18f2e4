// setTo, copyTo and convertTo, against OpenCV on the CPU.

#include <climits>
#include <cmath>
#include <limits>
#include <thread>
#include <vector>

#include "layer.hpp"

namespace {

using gpu::GpuMat;

constexpr int depths[] = {
    CV_8U,   CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F, CV_16F,
#ifdef CV_16BF
    CV_16BF,
#endif
};

/// The same random pixels on both sides, seen through a region `inset` pixels in.
struct Twins {
  Twins(cv::RNG& random, cv::Size size, int type, int inset, int low = -300, int high = 300)
      : whole_host(noise(random, size + cv::Size(2 * inset, 2 * inset), type, low, high)),
        whole_device(whole_host),
        host(whole_host(cv::Rect({inset, inset}, size))),
        device(whole_device(cv::Rect({inset, inset}, size))) {}

  [[nodiscard]] bool agree() const { return same_bits(whole_device, whole_host); }

  cv::Mat whole_host;
  GpuMat whole_device;
  cv::Mat host;
  GpuMat device;
};

/// Calls `check(random, size, type, inset)` for every type, whole and one pixel in.
template <class Check>
void for_every_layout(Check check) {
  cv::RNG random(4);
  for (const int depth : depths) {
    for (int channels = 1; channels <= 4; ++channels) {
      for (const int inset : {0, 1}) {
        const int width = random.uniform(1, 68);
        const cv::Size size(width, random.uniform(1, 6));
        CAPTURE(depth, channels, inset, size.width, size.height);
        check(random, size, CV_MAKETYPE(depth, channels), inset);
      }
    }
  }
}

template <class From>
cv::Mat converted(std::initializer_list<From> values, int depth, double alpha = 1) {
  cv::Mat result;
  GpuMat(row_of(values)).convertTo(result, depth, alpha);
  return result;
}

cv::Mat bits_of(const cv::Mat& halves) {
  return cv::Mat(halves.size(), CV_16UC1, halves.data).clone();
}

}  // namespace

TEST_CASE("setTo matches the CPU for every type, with and without a mask") {
  need_gpu();
  for_every_layout([](cv::RNG& random, cv::Size size, int type, int inset) {
    Twins image(random, size, type, inset);
    const Twins mask(random, size, CV_8UC1, inset, 0, 2);
    for (const cv::Scalar& value : {cv::Scalar(-5, 2.5, 320, 7), cv::Scalar::all(9), {3}}) {
      // Not cv::Mat::setTo, which takes no half floats in OpenCV 4.6.
      cv::Mat filled;
      cv::Mat(size, CV_64FC(CV_MAT_CN(type)), value).convertTo(filled, type);
      image.device.setTo(value, mask.device);
      filled.copyTo(image.host, mask.host);
      CHECK(image.agree());
      image.device.setTo(value);
      filled.copyTo(image.host);
      CHECK(image.agree());
    }
  });
}

TEST_CASE("copyTo matches the CPU for every type, under either kind of mask and none",
          "[sanitize]") {
  need_gpu();
  for_every_layout([](cv::RNG& random, cv::Size size, int type, int inset) {
    const Twins from(random, size, type, inset);
    Twins to(random, size, type, inset);
    for (const int channels : {1, CV_MAT_CN(type)}) {
      const Twins mask(random, size, CV_8UC(channels), inset, 0, 2);
      from.device.copyTo(to.device, mask.device);
      from.host.copyTo(to.host, mask.host);
      CHECK(to.agree());
    }
    from.device.copyTo(to.device);
    from.host.copyTo(to.host);
    CHECK(to.agree());
  });
}

TEST_CASE("convertTo matches the CPU between every two depths, plain and scaled") {
  need_gpu();
  for_every_layout([](cv::RNG& random, cv::Size size, int type, int inset) {
    const Twins from(random, size, type, inset, -120, 120);
    for (const int depth : depths) {
      CAPTURE(depth);
      Twins to(random, size, CV_MAKETYPE(depth, CV_MAT_CN(type)), inset);
      from.device.convertTo(to.device, depth);
      from.host.convertTo(to.host, depth);
      CHECK(to.agree());
      // Exact in every depth, so that the bits must be equal, and half of the results are ties.
      from.device.convertTo(to.device, depth, -0.5, 20);
      from.host.convertTo(to.host, depth, -0.5, 20);
      CHECK(to.agree());
    }
  });
}

TEST_CASE("convertTo saturates, rounds once, and keeps half floats' bits") {
  need_gpu();
  constexpr float inf = std::numeric_limits<float>::infinity();
  CHECK(same_bits(converted({NAN, inf, -inf, 1e30F, 2.5F, 3.5F}, CV_8U),
                  row_of<uchar>({0, 255, 0, 255, 2, 4})));
  CHECK(same_bits(bits_of(converted<uchar>({255, 0, 1}, CV_16F)),
                  row_of<ushort>({0x5BF8, 0, 0x3C00})));
  CHECK(same_bits(bits_of(converted({65504.F, 1e5F}, CV_16F)), row_of<ushort>({0x7BFF, 0x7C00})));
  CHECK(same_bits(converted({-0.0F, 1e-42F}, CV_64F), row_of({-0.0, double{1e-42F}})));
  // Each of these would come out wrong by way of a float.
  CHECK(same_bits(converted({2.5000000001}, CV_16S), row_of<short>({3})));
  CHECK(same_bits(converted<short>({3}, CV_32S, 16777217), row_of({50331651})));
  CHECK(same_bits(converted({INT_MAX, INT_MIN}, -1, -1), row_of({-INT_MAX, INT_MAX})));
}

TEST_CASE("convertFp16 packs floats into shorts, and back") {
  need_gpu();
  GpuMat mat(row_of({1.F, -2.5F}));
  gpu::convertFp16(mat, mat);
  CHECK(same_bits(mat, row_of<short>({0x3C00, static_cast<short>(0xC100)})));
  gpu::convertFp16(mat, mat);
  CHECK(same_bits(mat, row_of({1.F, -2.5F})));
  CHECK(refuses([&] { gpu::convertFp16(row_of({1}), mat); }, {"convertFp16", "CV_32S"}));
}

TEST_CASE("setTo keeps the sign of zero, and one value fills any number of channels") {
  need_gpu();
  CHECK(same_bits(GpuMat(1, 1, CV_32FC2, cv::Scalar(0, -0.0)), row_of<cv::Vec2f>({{0.F, -0.F}})));
  GpuMat wide(2, 3, CV_16UC(7), cv::Scalar::all(4));
  CHECK(refuses([&] { wide.setTo({1, 2}); }, {"setTo", "7 channels"}));
  wide.clone().convertTo(wide, CV_32F, 2);
  CHECK(same_bits(wide.reshape(1), cv::Mat(2, 21, CV_32FC1, 8)));
}

TEST_CASE("a masked copy starts a new destination as zeros, and keeps an old one's pixels") {
  need_gpu();
  const DefaultAllocator pooled(GpuMat::getPoolAllocator());
  GpuMat(1, 3, CV_8UC1, 77).release();
  const GpuMat from(row_of<uchar>({1, 2, 3}));
  const cv::Mat mask = row_of<uchar>({255, 0, 1});
  const auto check = [&](auto fresh, auto old) {
    from.copyTo(fresh, mask);
    from.copyTo(old, mask);
    CHECK(same_bits(fresh, row_of<uchar>({1, 0, 3})));
    CHECK(same_bits(old, row_of<uchar>({1, 9, 3})));
    from.copyTo(old, GpuMat());
    CHECK(same_bits(old, row_of<uchar>({1, 2, 3})));
  };
  check(GpuMat(), GpuMat(1, 3, CV_8UC1, 9));
  check(cv::Mat(), cv::Mat(1, 3, CV_8UC1, 9));
}

TEST_CASE("a wrong mask, or a region of the wrong shape, changes nothing") {
  need_gpu();
  const GpuMat from(2, 3, CV_8UC3, cv::Scalar::all(1));
  GpuMat to(4, 4, CV_8UC3, cv::Scalar::all(9));
  const cv::Rect corner(0, 0, 3, 2);
  CHECK(refuses([&] { from.copyTo(to, GpuMat(3, 2, CV_8UC1)); }, {"copyTo", "2x3", "3x2"}));
  CHECK(refuses([&] { from.copyTo(to, GpuMat(2, 3, CV_8UC2)); }, {"copyTo", "CV_8UC2"}));
  CHECK(refuses([&] { to.setTo(0, GpuMat(4, 4, CV_32FC1)); }, {"setTo", "CV_32FC1"}));
  CHECK(refuses([&] { to.setTo(0, GpuMat(4, 3, CV_8UC1)); }, {"setTo", "3x4", "4x4"}));
  CHECK(refuses([&] { from.copyTo(to.row(0)); }, {"copyTo", "4x1", "3x2"}));
  CHECK(refuses([&] { from.convertTo(to(corner), CV_32F); }, {"convertTo", "CV_8UC3", "CV_32FC3"}));
  CHECK(same_bits(to, cv::Mat(4, 4, CV_8UC3, cv::Scalar::all(9))));

  from.convertTo(to(corner), -1, 5);
  CHECK(filled_with(to(corner), cv::Scalar::all(5)));
  CHECK(filled_with(to.col(3), cv::Scalar::all(9)));
}

TEST_CASE("a matrix is converted into itself on a stream, from any allocator") {
  need_gpu();
  PaddingAllocator padding;
  GpuMat::Allocator* const allocators[] = {GpuMat::getStdAllocator(), GpuMat::getPoolAllocator(),
                                           &padding};
  gpu::Stream stream;
  for (GpuMat::Allocator* allocator : allocators) {
    GpuMat mat(row_of<uchar>({0, 1, 255}), allocator);
    mat.convertTo(mat, CV_32F, 2, stream);
    mat.convertTo(mat, -1, 1, 1, stream);
    stream.waitForCompletion();
    CHECK(same_bits(mat, row_of({1.F, 3.F, 511.F})));
    CHECK(mat.allocator == allocator);
  }
}

TEST_CASE("a copy onto its own source reads everything first") {
  need_gpu();
  cv::RNG random(5);
  constexpr int bytes = 8'000'000;
  const cv::Mat host = noise(random, {bytes + 1, 1}, CV_8UC1, 0, 256);
  const GpuMat mat(host);
  mat.colRange(0, bytes).copyTo(mat.colRange(1, bytes + 1));
  CHECK(same_bits(mat.colRange(1, bytes + 1), host.colRange(0, bytes)));
}

TEST_CASE("two threads that fill on their own streams never mix their values") {
  need_gpu();
  const auto fill = [](const cv::Scalar& value, bool* pure) {
    gpu::Stream stream;
    GpuMat mat(3, 5, CV_8UC3);
    cv::Mat seen;
    for (int round = 0; round < 1000; ++round) {
      const cv::Scalar now = value + cv::Scalar::all(round % 2 * 10);
      mat.setTo(now, stream).download(seen, stream);
      *pure = *pure && filled_with(seen, now);
    }
  };
  bool pure[] = {true, true};
  std::thread other(fill, cv::Scalar(1, 2, 3), &pure[0]);
  fill({4, 5, 6}, &pure[1]);
  other.join();
  CHECK(pure[0]);
  CHECK(pure[1]);
}
