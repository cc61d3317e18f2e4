// Who holds memory, and until when: pools, the native interface, graphs and OpenCV's own GpuMat.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "layer.hpp"
#include "pitchmat/opencv/cv_cuda.hpp"
#include "pitchmat/opencv/native.hpp"
#include "pitchmat/runtime/graph.hpp"
#include "support/gate.hpp"

namespace {

namespace pm = pitchmat;
using gpu::GpuMat;

constexpr std::size_t non_blocking = 1;

pm::PoolStatistics pool_statistics() {
  return pm::BufferPool::default_pool().statistics();
}

/// Switches the pool for a scope.
struct PoolUsage {
  explicit PoolUsage(bool on) { gpu::setBufferPoolUsage(on); }
  PoolUsage(const PoolUsage&) = delete;
  PoolUsage& operator=(const PoolUsage&) = delete;
  ~PoolUsage() { gpu::setBufferPoolUsage(true); }
};

/// Work that the library is not told of, as a user's own kernel would be. Sets `done` at its end.
void foreign_work(gpu::Stream& stream, std::atomic<bool>& done) {
  delay(gpu::toNative(stream));
  gpu::toNative(stream).enqueue([&done] { done = true; });
}

}  // namespace

TEST_CASE("nested pools compute exp(a / 255) + exp(b / 255), with the pool on and off") {
  need_gpu();
  cv::RNG random(9);
  const cv::Mat a = noise(random, {67, 31}, CV_8UC3, 0, 256);
  const cv::Mat b = noise(random, a.size(), CV_8UC3, 0, 256);
  const auto on_cpu = [](const cv::Mat& image) {
    cv::Mat result;
    image.convertTo(result, CV_32F, 1 / 255.);
    cv::exp(result, result);
    return result;
  };
  const auto lift = [](const cv::Mat& image, GpuMat& result) {
    gpu::BufferPool inner(gpu::Stream::Null());
    GpuMat bytes = inner.getBuffer(image.size(), image.type());
    GpuMat scaled = inner.getBuffer(image.size(), CV_32FC3);
    bytes.upload(image);
    bytes.convertTo(scaled, CV_32F, 1 / 255.);
    gpu::exp(scaled, result);
  };
  for (const bool on : {true, false}) {
    const PoolUsage usage(on);
    const std::size_t before = pool_statistics().allocations;
    gpu::BufferPool outer(gpu::Stream::Null());
    GpuMat first = outer.getBuffer(a.size(), CV_32FC3);
    GpuMat second = outer.getBuffer(a.size(), CV_32FC3);
    lift(a, first);
    lift(b, second);
    GpuMat sum;
    gpu::add(first, second, sum);
    CHECK(cv::norm(cv::Mat(sum), on_cpu(a) + on_cpu(b), cv::NORM_INF) < 1e-5);
    CHECK(pool_statistics().allocations - before == (on ? 6 : 0));
  }
}

TEST_CASE("buffers are dropped in any order, and outlive their pool and stream") {
  need_gpu();
  GpuMat b;
  GpuMat c;
  {
    gpu::Stream stream;
    gpu::BufferPool pool(stream);
    GpuMat a = pool.getBuffer(8, 8, CV_8UC1).setTo(1, stream);
    b = pool.getBuffer(8, 8, CV_8UC1).setTo(2, stream);
    c = pool.getBuffer(cv::Size(8, 8), CV_8UC1).setTo(3, stream);
    a.release();
    pool.getBuffer(8, 8, CV_8UC1).setTo(4, stream);
  }
  CHECK(filled_with(b, 2));
  CHECK(filled_with(c, 3));
  c.create(9, 9, CV_32FC1);
  CHECK(filled_with(c.setTo(5), 5));
}

TEST_CASE("the pool's settings change while buffers are out") {
  need_gpu();
  gpu::BufferPool pool(gpu::Stream::Null());
  const std::size_t before = pool_statistics().allocations;
  const GpuMat pooled = pool.getBuffer(4, 4, CV_8UC1).setTo(1);
  const PoolUsage off(false);
  const GpuMat plain = pool.getBuffer(4, 4, CV_8UC1).setTo(2);
  CHECK(pool.getAllocator().get() == GpuMat::getStdAllocator());
  CHECK(pool_statistics().allocations == before + 1);

  pm::BufferPool::default_pool().trim();
  gpu::setBufferPoolConfig(gpu::getDevice(), 40 << 20, 2);
  CHECK(pool_statistics().reserved >= 80 << 20);
  CHECK(refuses([] { gpu::setBufferPoolConfig(0, 1, -1); }, {"negative"}));
  CHECK(refuses([] { gpu::setBufferPoolConfig(1000, 1, 1); }, {"no device 1000"}));
  CHECK(filled_with(pooled, 1));
  CHECK(filled_with(plain, 2));
}

TEST_CASE("a pool that is asked for too much throws, and then serves again") {
  need_gpu();
  gpu::Stream stream;
  gpu::BufferPool pool(stream);
  CHECK(refuses([&] { pool.getBuffer(1 << 22, 1 << 22, CV_8UC1); }, {"getBuffer", "allocate"}));
  CHECK(filled_with(pool.getBuffer(1024, 1024, CV_8UC1).setTo(1, stream), 1));
}

TEST_CASE("a stream's own allocator serves its pool, and lives as long as its buffers") {
  need_gpu();
  auto allocator = cv::makePtr<PaddingAllocator>();
  const std::weak_ptr<PaddingAllocator> watched = allocator;
  GpuMat buffer;
  {
    gpu::Stream stream(allocator);
    buffer = gpu::BufferPool(stream).getBuffer(2, 2, CV_8UC1).setTo(6, stream);
    CHECK(allocator->allocated == 1);
    allocator.reset();
  }
  CHECK(filled_with(buffer, 6));
  CHECK_FALSE(watched.expired());
  buffer.create(3, 3, CV_8UC1);
  CHECK(watched.expired());
}

TEST_CASE("dropping a default GpuMat waits for work that the library was not told of") {
  need_gpu();
  gpu::Stream stream(non_blocking);
  GpuMat mat(4, 4, CV_8UC1);
  std::atomic<bool> done{false};
  foreign_work(stream, done);
  mat.release();
  CHECK(done);
  stream.waitForCompletion();
}

TEST_CASE("a user's allocator gets its memory back only after the work on it") {
  need_gpu();
  struct Watching : PaddingAllocator {
    void free(GpuMat* mat) override {
      done_at_free = done;
      PaddingAllocator::free(mat);
    }
    std::atomic<bool> done{false};
    bool done_at_free = false;
  } allocator;
  gpu::Stream stream(non_blocking);
  GpuMat mat(4, 4, CV_8UC1, 1, &allocator);
  foreign_work(stream, allocator.done);
  mat.setTo(2, stream).release();
  CHECK(allocator.done_at_free);
  stream.waitForCompletion();
}

TEST_CASE("a call that a user's allocator makes without a stream has finished when it returns") {
  need_gpu();
  struct Calling : PaddingAllocator {
    bool allocate(GpuMat* mat, int rows, int cols, std::size_t element) override {
      shared.createGpuMatHeader().setTo(9);
      seen = shared.data[0];
      return PaddingAllocator::allocate(mat, rows, cols, element);
    }
    gpu::HostMem shared{1, 1, CV_8UC1, gpu::HostMem::SHARED};
    int seen = 0;
  } allocator;
  allocator.shared.data[0] = 0;
  GpuMat copy(&allocator);
  GpuMat(4, 4, CV_8UC1, 1).copyTo(copy);
  CHECK(allocator.seen == 9);
}

TEST_CASE("a call that a pool's allocator makes inside another has finished when it returns") {
  need_gpu();
  struct Calling : pm::DeviceAllocator {
    void* allocate(std::size_t /*bytes*/, pm::NativeStream /*stream*/) override {
      call();
      return memory.ptr(calls);
    }
    void deallocate(void* /*memory*/, std::size_t /*bytes*/,
                    pm::NativeStream /*idle*/) noexcept override {
      call();
    }
    void call() {
      shared.createGpuMatHeader().setTo(++calls);
      finished += shared.data[0] == calls ? 1 : 0;
    }
    GpuMat memory{8, 256, CV_8UC1};
    gpu::HostMem shared{1, 1, CV_8UC1, gpu::HostMem::SHARED};
    int calls = 0;
    int finished = 0;
  };
  const auto allocator = std::make_shared<Calling>();
  const GpuMat image(4, 4, CV_8UC1, 1);
  cv::Mat through_a_temporary;
  pm::BufferPool::default_pool().set_allocator(allocator);
  image.convertTo(through_a_temporary, CV_16S);
  pm::BufferPool::default_pool().set_allocator(nullptr);
  pm::Device::current().synchronize();
  CHECK(allocator->calls >= 2);
  CHECK(allocator->finished == allocator->calls);
}

TEST_CASE("a GpuMat and a native matrix share pixels, and either keeps them") {
  need_gpu();
  GpuMat mat(6, 8, CV_32FC3, cv::Scalar(1, 2, 3));
  const pm::Mat<float, 3> typed = gpu::toNative<float, 3>(mat(cv::Rect(1, 2, 4, 3)));
  CHECK(typed.data() == mat.ptr<float>(2) + 3);
  CHECK(typed.size() == pm::Size{4, 3});
  CHECK(typed.pitch() == mat.step);
  CHECK(refuses([&] { gpu::toNative<float>(mat); }, {"toNative", "CV_32FC3", "CV_32FC1"}));
  CHECK(refuses([&] { gpu::toNative<int, 3>(mat); }, {"CV_32SC3"}));
  mat.release();
  CHECK(same_bits(gpu::fromNative(typed), cv::Mat(3, 4, CV_32FC3, cv::Scalar(1, 2, 3))));

  GpuMat padded = gpu::fromNative(pm::Mat<pm::Half, 2>({5, 2}, pm::Rows::padded));
  CHECK(padded.type() == CV_16FC2);
  CHECK(padded.step == pm::padded_row_alignment);
  padded.setTo({1, 2}).convertTo(mat, CV_8U);
  CHECK(filled_with(mat, {1, 2}));
}

TEST_CASE("a Stream and a native stream are one queue") {
  need_gpu();
  const pm::Stream native;
  CHECK(gpu::fromNative(native).cudaPtr() == native.get());
  CHECK(gpu::toNative(gpu::fromNative(native)).get() == native.get());
}

TEST_CASE("a graph replays the members, and keeps their matrices", "[sanitize]") {
  need_gpu();
  gpu::HostMem in(4, 4, CV_8UC1);
  gpu::HostMem out;
  const pm::Graph graph([&](const pm::Stream& native) {
    gpu::Stream stream = gpu::fromNative(native);
    GpuMat plain;
    GpuMat pooled = gpu::BufferPool(stream).getBuffer(4, 4, CV_16SC1);
    plain.upload(in, stream);
    plain.convertTo(pooled, CV_16S, -2, stream);
    pooled.convertTo(plain, CV_32F, stream);
    plain.col(0).setTo(0, stream);
    plain.download(out, stream);
  });
  for (const int value : {1, 2, 3}) {
    in.setTo(value);
    graph.launch();
    CHECK(filled_with(out.colRange(1, 4), -2 * value));
    CHECK(filled_with(out.col(0), 0));
  }
}

TEST_CASE("what a graph cannot capture is refused, with the reason") {
  need_gpu();
  GpuMat mat(2, 2, CV_8UC1, 1);
  cv::Mat ordinary;
  const auto capture = [](auto work) {
    return [work] {
      const pm::Graph graph([&](const pm::Stream& native) {
        gpu::Stream stream = gpu::fromNative(native);
        work(stream);
      });
    };
  };
  CHECK(refuses(capture([&](gpu::Stream& stream) { mat.download(ordinary, stream); }),
                {"download", "ordinary host memory"}));
  CHECK(refuses(
      capture([](gpu::Stream& stream) { stream.enqueueHostCallback([](int, void*) {}, {}); }),
      {"enqueueHostCallback", "cannot be captured"}));
  CHECK(ordinary.empty());
}

#ifdef PITCHMAT_HOST_BACKEND
TEST_CASE("a pooled buffer without a stream costs its allocation, and no event") {
  gpu::BufferPool pool(gpu::Stream::Null());
  const auto use_a_buffer = [&] { pool.getBuffer(3, 3, CV_8U).setTo(1); };
  use_a_buffer();
  const pm::detail::backend::InjectedFault after_the_allocation_and_the_launch(2);
  use_a_buffer();
  CHECK_FALSE(after_the_allocation_and_the_launch.happened());
}

TEST_CASE("a failure at any step names the member, leaks nothing and changes nothing") {
  namespace backend = pm::detail::backend;
  const CacheLimit every_allocation_can_fail(0);
  gpu::Stream stream;
  const cv::Mat host(3, 3, CV_16SC1, 2);
  const cv::Mat mask = cv::Mat::eye(3, 3, CV_8UC1);
  const GpuMat source(host);
  GpuMat device;
  cv::Mat downloaded;
  const std::pair<const char*, std::function<void()>> members[] = {
      {"upload", [&] { device.upload(host, stream); }},
      {"download", [&] { source.download(downloaded, stream); }},
      {"copyTo", [&] { source.copyTo(device, mask, stream); }},
      {"copyTo", [&] { source.copyTo(downloaded, mask); }},
      {"setTo", [&] { device.setTo(5, mask.colRange(0, 2).rowRange(0, 2), stream); }},
      {"convertTo", [&] { source.convertTo(device, CV_8U, 3, stream); }},
      {"create", [&] { device.create(5, 5, CV_8UC1); }},
  };
  for (const auto& member : members) {
    member.second();
    for (int step = 0;; ++step) {
      CAPTURE(member.first, step);
      device = GpuMat(2, 2, CV_32FC1, 7);
      downloaded = cv::Mat(2, 2, CV_32FC1, 7);
      pm::Device::current().synchronize();
      const std::size_t blocks = backend::AllocationRegistry::instance().count();
      std::optional<backend::InjectedFault> fault(std::in_place, step);
      const bool refused = refuses(member.second, {member.first});
      const bool happened = fault->happened();
      fault.reset();
      if (!refused) {
        CHECK(step > 0);
        break;
      }
      CHECK(happened);
      CHECK(filled_with(device, 7));
      CHECK(filled_with(downloaded, 7));
      pm::Device::current().synchronize();
      pm::Device::current().synchronize();
      CHECK(backend::AllocationRegistry::instance().count() == blocks);
    }
  }
}
#endif

TEST_CASE("pixels pass to OpenCV's own GpuMat and back without a copy") {
  need_gpu();
  GpuMat mat = GpuMat(6, 8, CV_16UC3, cv::Scalar(1, 2, 3))(cv::Rect(1, 1, 4, 3));
  cv::cuda::GpuMat theirs = gpu::toCvCuda(mat);
  CHECK(theirs.data == mat.data);
  CHECK(theirs.step == mat.step);
  CHECK(theirs.size() == mat.size());
  CHECK(theirs.type() == mat.type());
  const GpuMat back = gpu::fromCvCuda(theirs);
  CHECK(back.data == mat.data);
  CHECK(refuses([&] { mat.upload(theirs); }, {"upload", "fromCvCuda"}));
  CHECK(refuses([&] { mat.copyTo(theirs); }, {"copyTo", "fromCvCuda"}));
  // Only an OpenCV with CUDA counts its handles.
  if (cv::cuda::GpuMat::defaultAllocator() != nullptr) {
    mat.release();
    theirs.release();
  }
  CHECK(filled_with(back, {1, 2, 3}));
}
