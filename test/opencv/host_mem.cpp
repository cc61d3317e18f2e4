// Pinned memory, and transfers to and from every kind of host array.

#include <vector>

#include "layer.hpp"
#include "pitchmat/opencv/native.hpp"
#include "support/gate.hpp"

namespace {

using gpu::GpuMat;
using gpu::HostMem;

/// Whether a download into this matrix returns while its stream is held up, as only a pinned one
/// can.
bool downloads_later(cv::Mat& host) {
  gpu::Stream stream;
  const GpuMat sevens(host.size(), host.type(), cv::Scalar::all(7));
  host.setTo(0);
  Gate gate(gpu::toNative(stream));
  sevens.download(host, stream);
  const bool late = filled_with(host, 0);
  gate.open();
  stream.waitForCompletion();
  return late && filled_with(host, cv::Scalar::all(7));
}

}  // namespace

TEST_CASE("pixels go to the device and back through every kind of host array") {
  need_gpu();
  cv::RNG random(6);
  const cv::Mat whole = noise(random, {9, 7}, CV_32FC3);
  const cv::Mat region = whole(cv::Rect(1, 2, 5, 3));
  const GpuMat device(region);

  cv::Mat3f typed;
  device.download(typed);
  CHECK(same_bits(typed, region));

  cv::Mat canvas(7, 9, CV_32FC3, cv::Scalar::all(0));
  device.copyTo(canvas(cv::Rect(4, 4, 5, 3)));
  CHECK(same_bits(canvas(cv::Rect(4, 4, 5, 3)), region));
  CHECK(filled_with(canvas.colRange(0, 4), 0));

  cv::UMat unified;
  device.download(unified);
  CHECK(same_bits(GpuMat(unified), region));

  std::vector<cv::Vec3f> column;
  device.col(2).download(column);
  CHECK(same_bits(GpuMat(column), region.col(2).t()));

  CHECK(same_bits(GpuMat(region * 2), region * 2));
  CHECK(same_bits(GpuMat(cv::Matx22d(1, 2, 3, 4)), row_of({1., 2., 3., 4.}).reshape(1, 2)));
  for (const auto kind : {HostMem::PAGE_LOCKED, HostMem::SHARED, HostMem::WRITE_COMBINED}) {
    CHECK(same_bits(GpuMat(HostMem(region, kind)), region));
    CHECK(same_bits(HostMem(device, kind), region));
  }
}

TEST_CASE("a host destination that cannot take the result is left as it was") {
  need_gpu();
  const GpuMat device(2, 2, CV_8UC1, 1);
  cv::Mat1f typed(1, 3, 5.F);
  CHECK(refuses([&] { device.download(typed); }, {"download", "CV_32FC1", "CV_8UC1"}));
  CHECK(refuses([&] { device.convertTo(typed.col(0), CV_32F); }, {"convertTo", "1x1", "2x2"}));
  CHECK(same_bits(typed, row_of({5.F, 5.F, 5.F})));
}

TEST_CASE("a HostMem is shared, cloned and reshaped, and keeps its kind", "[api-error]") {
  need_gpu();
  HostMem mem(2, 6, CV_16SC1, HostMem::SHARED);
  cv::Mat header = mem.createMatHeader();
  header.setTo(3);
  const HostMem deep = mem.clone();
  const HostMem folded = mem.reshape(3, 4);
  header.setTo(4);
  CHECK(filled_with(deep, 3));
  CHECK(deep.alloc_type == HostMem::SHARED);
  CHECK(same_bits(folded, cv::Mat(4, 1, CV_16SC3, cv::Scalar::all(4))));
  CHECK(refuses([&] { return mem.reshape(1, 5); }, {"reshape", "5 rows"}));

  mem.create(2, 6, CV_16SC1);
  CHECK(refuses([&] { mem.create(1 << 30, 1 << 30, CV_8UC1); }, {"HostMem", "pin"}));
  CHECK(refuses([&] { mem.create(-2, 6, CV_8UC1); }, {"negative"}));
  CHECK(mem.data == header.data);

  HostMem other;
  swap(mem, other);
  CHECK(mem.empty());
  CHECK(mem.alloc_type == HostMem::PAGE_LOCKED);
  CHECK(other.alloc_type == HostMem::SHARED);
  other.release();
  CHECK(filled_with(header, 4));
}

TEST_CASE("kernels reach a shared HostMem where it is, and its header keeps it alive") {
  need_gpu();
  HostMem shared(3, 5, CV_8UC3, HostMem::SHARED);
  GpuMat header = shared.createGpuMatHeader();
  header.setTo({1, 2, 3});
  CHECK(filled_with(shared, {1, 2, 3}));
  shared.release();
  HostMem(3, 5, CV_8UC3, HostMem::SHARED).setTo(9);
  CHECK(filled_with(header.clone(), {1, 2, 3}));
  CHECK(refuses([] { return HostMem(1, 1, CV_8UC1).createGpuMatHeader(); }, {"SHARED"}));
}

TEST_CASE("a HostMem stays pinned when OpenCV or a download reallocates it", "[gate]") {
  need_gpu();
  HostMem mem;
  cv::Mat(4, 4, CV_8UC1, 5).copyTo(mem);
  CHECK(filled_with(mem, 5));
  CHECK(downloads_later(mem));
  GpuMat(3, 9, CV_32FC1, 1).download(mem);
  CHECK(downloads_later(mem));

  cv::Mat mat;
  mat.allocator = HostMem::getAllocator();
  mat.create(5, 5, CV_16UC2);
  CHECK(downloads_later(mat));
}

TEST_CASE("a HostMem that was given ordinary memory is still written correctly") {
  need_gpu();
  HostMem mem;
  cv::Mat ordinary(2, 2, CV_8UC1, 1);
  cv::_OutputArray(mem).assign(ordinary);
  gpu::Stream stream;
  const GpuMat sixes(2, 2, CV_8UC1, 6);
  sixes.download(mem, stream);
  CHECK(filled_with(mem, 6));
}

TEST_CASE("a registered matrix is pinned until it is unregistered", "[gate]") {
  need_gpu();
  cv::Mat mat(1024, 1024, CV_8UC1);
  cv::Mat gappy = mat.colRange(0, 5);
  CHECK(refuses([&] { gpu::registerPageLocked(gappy); }, {"gaps"}));
  gpu::registerPageLocked(mat);
  CHECK(refuses([&] { gpu::registerPageLocked(mat); }, {"pinned already"}));
  CHECK(downloads_later(mat));

  gpu::Stream stream;
  const GpuMat eights(mat.size(), CV_8UC1, 8);
  delay(gpu::toNative(stream));
  eights.download(mat, stream);
  gpu::unregisterPageLocked(mat);
  CHECK(filled_with(mat, 8));
  CHECK(refuses([&] { gpu::unregisterPageLocked(mat); }, {"not been registered"}));
}

TEST_CASE("a HostMem that is dropped early is not reused before its upload", "[gate]") {
  need_gpu();
  const cv::Mat sevens(16, 16, CV_8UC1, 7);
  {
    const HostMem warm[] = {HostMem(sevens), HostMem(sevens)};
  }
  gpu::Stream stream;
  GpuMat device(sevens.size(), CV_8UC1, cv::Scalar(0));
  Gate gate(gpu::toNative(stream));
  device.upload(HostMem(sevens), stream);
  HostMem next(sevens.size(), CV_8UC1);
  next.setTo(9);
  gate.open();
  stream.waitForCompletion();
  CHECK(filled_with(device, 7));
}

TEST_CASE("a clone of a HostMem waits for the download into it") {
  need_gpu();
  gpu::Stream stream;
  const GpuMat fives(2, 2, CV_8UC1, 5);
  HostMem mem(cv::Mat::zeros(2, 2, CV_8UC1));
  delay(gpu::toNative(stream));
  fives.download(mem, stream);
  CHECK(filled_with(mem.clone(), 5));
}

TEST_CASE("a GpuMatND goes up and down, whole or in part, and gives out its planes") {
  need_gpu();
  cv::RNG random(8);
  const std::vector<int> sizes{2, 3, 4, 5};
  const cv::Mat host = noise(random, {120, 1}, CV_16SC2).reshape(0, sizes);
  const auto holds = [](const gpu::GpuMatND& array, const cv::Mat& expected) {
    cv::Mat seen;
    array.download(seen);
    return seen.size == expected.size && cv::norm(seen, expected, cv::NORM_INF) == 0;
  };
  gpu::GpuMatND array;
  array.upload(host);
  CHECK(array.step == std::vector<std::size_t>{240, 80, 20, 4});
  CHECK(array.total() == 120);
  CHECK(holds(array, host));

  const std::vector<cv::Range> ranges{cv::Range::all(), {1, 3}, {0, 3}, {2, 5}};
  const gpu::GpuMatND part = array(ranges);
  CHECK((part.isSubmatrix() && !part.isContinuous()));
  CHECK(holds(part, host(ranges)));
  CHECK(holds(part.clone(), host(ranges)));
  gpu::GpuMatND other;
  other.upload(host(ranges));
  CHECK(holds(other, host(ranges)));
  const gpu::GpuMatND over({2, 2, 3, 3}, CV_16SC2, part.getDevicePtr(), {240, 80, 20});
  CHECK((over.external() && !part.external()));
  CHECK(holds(over, host(ranges)));

  CHECK(refuses([&] { return array.createGpuMatHeader(); }, {"6 planes"}));
  CHECK(refuses([&] { return array({2, 0}, {0, 1}, {0, 1}); }, {"[2, 3)"}));
  CHECK(refuses([&] { array.create({2, -1}, CV_8UC1); }, {"size of -1"}));
  const GpuMat plane = array.createGpuMatHeader({1, 2}, {1, 3}, cv::Range::all());
  CHECK(same_bits(plane, host.reshape(0, std::vector{24, 5}).rowRange(21, 23)));
}
