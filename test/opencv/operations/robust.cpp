#include <catch2/catch_test_macros.hpp>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "opencv/cache_limit.hpp"
#include "opencv/operations/table.hpp"
#include "opencv/operations/trial.hpp"
#include "pitchmat/memory/pinned_cache.hpp"
#include "pitchmat/opencv.hpp"
#include "pitchmat/opencv/native.hpp"
#include "support/support.hpp"

// Every operation of the table on several threads and devices, with each step failed, and hot.

namespace {

using namespace sweep;

/// Each operation on its first type and then on random ones, with a mask every other round.
std::vector<Trial> trials_of(const std::vector<Operation>& operations, int rounds) {
  cv::RNG random(6);
  std::vector<Trial> trials;
  for (const Operation& operation : operations) {
    const std::vector<int> types = types_of(operation);
    for (int round = 0; round < rounds; ++round) {
      trials.emplace_back(operation, random, types[round == 0 ? 0 : random(types.size())],
                          round % 2 == 1);
    }
  }
  return trials;
}

std::optional<cv::Exception> error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const cv::Exception& error) {
    return error;
  }
  return std::nullopt;
}

}  // namespace

TEST_CASE("threads share every function's sources, on their own streams or the default one") {
  need_device();
  const std::vector<Operation> operations = all_operations();
  const std::vector<Trial> trials = trials_of(operations, 2);
  std::array<std::string, 4> faults;
  std::vector<std::thread> threads;
  threads.reserve(faults.size());
  for (std::size_t i = 0; i < faults.size(); ++i) {
    threads.emplace_back([&, i] {
      gpu::Stream stream = i % 2 == 0 ? gpu::Stream() : gpu::Stream::Null();
      for (const Trial& trial : trials) {
        gpu::HostMem found;
        const auto error = error_of([&] {
          trial.operation.run(trial.device, found, stream);
          stream.waitForCompletion();
        });
        faults[i] += error ? error->what() : trial.fault(found, trial.after({}));
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  CHECK(faults == std::array<std::string, 4>{});
}

TEST_CASE("every function follows its data's device, and refuses another device's stream") {
  if (gpu::getCudaEnabledDeviceCount() < 2) {
    SKIP("fewer than two GPUs");
  }
  gpu::setDevice(1);
  const std::vector<Operation> operations = all_operations();
  const std::vector<Trial> trials = trials_of(operations, 3);
  const gpu::Stream far;
  gpu::setDevice(0);
  gpu::Stream near;
  for (const Trial& trial : trials) {
    INFO(trial.operation.name);
    for (gpu::Stream stream : {far, gpu::Stream::Null()}) {
      gpu::GpuMat to;
      trial.operation.run(trial.device, to, stream);
      stream.waitForCompletion();
      CHECK(trial.fault(cv::Mat(to), trial.after({})).empty());
      const auto first = gpu::toNative<u8>(gpu::GpuMat(1, 1, CV_8U, to.data));
      CHECK((first.device().index() == 1 || (trial.operation.traits & composite) != 0));
    }
    gpu::GpuMat to;
    const auto error = error_of([&] { trial.operation.run(trial.device, to, near); });
    CHECK((error && error->err.find("device 1") != std::string::npos));
    CHECK(to.empty());
    CHECK(gpu::getDevice() == 0);
  }
  CHECK(gpu::sum(trials[0].device.a) == cv::sum(trials[0].host.a));
}

#ifdef PITCHMAT_HOST_BACKEND

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizers' own.
extern "C" [[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(
    void (*)(const volatile void*, std::size_t), void (*)(const volatile void*));

namespace {

bool same(const cv::Mat& found, const cv::Mat& expected) {
  return difference(found, expected, false, CV_8U).empty();
}

namespace backend = pm::detail::backend;
using Lasts = backend::InjectedFault::Lasts;
using Call = std::function<void()>;

std::size_t blocks_held() {
  pm::Device::current().synchronize();
  pm::trim_pinned_cache();
  pm::Device::current().synchronize();
  return backend::AllocationRegistry::instance().count();
}

/// Fails each step of `call` in turn. `reset` sets the destinations, which `read` then shows, and
/// every error has to name `function`.
void fail_each_step(const std::string& function, Lasts lasts, const Call& call, const Call& reset,
                    const std::function<cv::Mat()>& read) {
  const CacheLimit every_allocation_can_fail(0);
  reset();
  const cv::Mat before = read();
  call();
  const cv::Mat expected = read();
  int step = 0;
  for (bool more = true; more; ++step) {
    CAPTURE(step);
    reset();
    const std::size_t blocks = blocks_held();
    std::optional<cv::Exception> error;
    {
      const backend::InjectedFault fault(step, lasts);
      error = error_of(call);
      more = fault.happened();
    }
    if (error) {
      INFO(error->what());
      REQUIRE(error->func.find(function) == 0);
      REQUIRE(error->err.find(error->func) != std::string::npos);
      REQUIRE((error->code == cv::Error::StsNoMem || error->code == cv::Error::GpuApiCallError));
      REQUIRE(same(read(), before));
      call();
    }
    REQUIRE(same(read(), expected));
    reset();
    REQUIRE(blocks_held() <= blocks);
  }
  REQUIRE(step > 1);
}

/// The calls that the table lacks, or makes only through others. Each is one launch into `out`.
struct DirectCalls {
  gpu::Stream stream{std::size_t{1}};
  gpu::GpuMat out{3, 8, CV_32FC1};
  gpu::GpuMat rows[3] = {out.row(0), out.row(1), out.row(2)};
  gpu::GpuMat merged = out.reshape(3, 1);
  gpu::GpuMat x{1, 8, CV_32FC1, 3};
  gpu::GpuMat bytes{1, 8, CV_8UC1, 2};
  gpu::GpuMat pixels{1, 8, CV_32FC3, cv::Scalar(1, 2, 3)};
  gpu::GpuMat extremes = out(cv::Rect(0, 0, 1, 2));
  gpu::GpuMat places{2, 1, CV_32SC1, out.ptr<float>() + 1, out.step};
  std::vector<gpu::GpuMat> planes{x, x, x};
  gpu::GpuMat pairs{1, 4, CV_64FC2, cv::Scalar(1, 2)};
  gpu::GpuMat halves[2] = {{1, 4, CV_64FC1, out.ptr(0)}, {1, 4, CV_64FC1, out.ptr(1)}};

  std::vector<std::pair<const char*, Call>> all() {
    return {
        {"setTo", [this] { out.setTo(1, stream); }},
        {"setTo", [this] { merged.setTo({1, 2, 3}, bytes, stream); }},
        {"copyTo", [this] { pixels.copyTo(merged, stream); }},
        {"copyTo", [this] { pixels.copyTo(merged, bytes, stream); }},
        {"convertTo", [this] { bytes.convertTo(out.row(1), CV_32F, 2, 1, stream); }},
        {"accumulate", [this] { gpu::accumulate(bytes, rows[0], bytes, stream); }},
        {"accumulateSquare", [this] { gpu::accumulateSquare(x, rows[0], {}, stream); }},
        {"accumulateProduct", [this] { gpu::accumulateProduct(x, x, rows[0], {}, stream); }},
        {"accumulateWeighted", [this] { gpu::accumulateWeighted(x, rows[0], 0.5, {}, stream); }},
        {"split", [this] { gpu::split(pixels, rows, stream); }},
        {"split", [this] { gpu::split(pairs, halves, stream); }},
        {"merge", [this] { gpu::merge(planes, merged, stream); }},
        {"cartToPolar", [this] { gpu::cartToPolar(x, x, rows[0], rows[1], false, stream); }},
        {"polarToCart", [this] { gpu::polarToCart(x, x, rows[0], rows[1], false, stream); }},
        {"findMinMaxLoc", [this] { gpu::findMinMaxLoc(x, extremes, places, {}, stream); }},
    };
  }
};

thread_local int heap_allocations = 0;

/// The fewest of a few calls, since a host stream's own queue grows now and then.
int heap_allocations_of(const Call& call) {
  int fewest = std::numeric_limits<int>::max();
  for (int i = 0; i < 3; ++i) {
    heap_allocations = 0;
    call();
    fewest = std::min(fewest, heap_allocations);
  }
  return fewest;
}

bool takes_one_step(const Call& call) {
  call();
  const backend::InjectedFault second(1);
  return !error_of(call) && !second.happened();
}

}  // namespace

TEST_CASE("a failure at any step names the function, leaks nothing and changes nothing") {
  const std::vector<Operation> operations = all_operations();
  cv::RNG random(6);
  gpu::Stream own;
  int round = 0;
  for (const Trial& trial : trials_of(operations, 4)) {
    const std::string name = trial.operation.name;
    // Twice in place, then a GpuMat that has to be reallocated, then a host array.
    const int kind = round++ % 4;
    CAPTURE(name, trial.host.a.type(), kind);
    const cv::Size size = trial.whole.size() + cv::Size(kind == 2 ? 1 : 0, 0);
    const cv::Mat before = noise(random, size, trial.whole.type());
    gpu::Stream& stream = random(3) == 0 ? gpu::Stream::Null() : own;
    gpu::GpuMat device;
    cv::Mat host;
    const gpu::OutputProxy to = kind == 3 ? gpu::OutputProxy(host) : gpu::OutputProxy(device);
    const bool alone = (trial.operation.traits & composite) == 0;
    fail_each_step(
        alone ? name.substr(0, name.find_first_of(" ,'")) : "",
        kind == 0 ? Lasts::one_step : Lasts::from_then_on,
        [&] { trial.operation.run(trial.device, to, stream); },
        [&] { gpu::InputProxy(before).copyTo(to); },
        [&] { return kind == 3 ? host.clone() : cv::Mat(device); });
  }

  DirectCalls direct;
  for (const auto& named : direct.all()) {
    INFO(named.first);
    fail_each_step(
        named.first, Lasts::from_then_on, named.second, [&] { direct.out.setTo(7); },
        [&] {
          direct.stream.waitForCompletion();
          return cv::Mat(direct.out);
        });
  }
}

TEST_CASE("a blocking reduction that fails names itself, and gives no part of its answer") {
  const gpu::GpuMat image(2, 3, CV_16SC2, cv::Scalar(1, 2));
  const cv::Mat mask = cv::Mat::eye(2, 3, CV_8UC1);
  cv::Scalar found[2];
  const std::pair<const char*, Call> reductions[] = {
      {"sum", [&] { found[0] = gpu::sum(image, mask); }},
      {"countNonZero", [&] { found[0] = gpu::countNonZero(image); }},
      {"norm", [&] { found[0] = gpu::norm(image, image); }},
      {"minMax", [&] { gpu::minMax(image, found[0].val, found[1].val); }},
      {"minMaxLoc", [&] { gpu::minMaxLoc(mask, found[0].val, found[1].val, nullptr, nullptr); }},
      {"meanStdDev", [&] { gpu::meanStdDev(image, found[0], found[1]); }},
  };
  for (const auto& named : reductions) {
    INFO(named.first);
    fail_each_step(
        named.first, Lasts::from_then_on, named.second, [&] { found[0] = found[1] = 7; },
        [&] { return cv::Mat(1, 2, CV_64FC4, found).clone(); });
  }
}

TEST_CASE("a hot call of one launch takes nothing from the heap") {
  if (__sanitizer_install_malloc_and_free_hooks == nullptr) {
    SKIP("counting allocations needs a sanitizer");
  }
  __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void*, std::size_t) { ++heap_allocations; }, [](const volatile void*) {});
  DirectCalls direct;
  gpu::Stream& stream = direct.stream;
  // What the simulated driver takes to queue a kernel is not the call's.
  const int drivers = heap_allocations_of([&] {
    backend::submit_kernel(gpu::StreamAccessor::getStream(stream),
                           [body = std::array<char, 64>()] { static_cast<void>(body); });
  });
  REQUIRE(drivers > 0);
  for (const auto& named : direct.all()) {
    INFO(named.first);
    CHECK(takes_one_step(named.second));
    CHECK(heap_allocations_of(named.second) == drivers);
  }
  const std::vector<Operation> operations = all_operations();
  int hot = 0;
  for (const Trial& trial : trials_of(operations, 3)) {
    INFO(trial.operation.name << " of " << cv::typeToString(trial.host.a.type()));
    gpu::GpuMat to;
    const Call call = [&] { trial.operation.run(trial.device, to, stream); };
    if ((trial.operation.traits & composite) == 0 && takes_one_step(call)) {
      CHECK(heap_allocations_of(call) == drivers);
      ++hot;
    }
  }
  CHECK(hot > 60);
}

TEST_CASE("a call without a stream waits once, however many launches it takes") {
  const std::vector<Operation> operations = all_operations();
  gpu::Stream own;
  int of_several_steps = 0;
  for (const Trial& trial : trials_of(operations, 6)) {
    INFO(trial.operation.name << " of " << cv::typeToString(trial.host.a.type()));
    gpu::GpuMat to;
    const auto waits_on = [&](gpu::Stream& stream) {
      const std::size_t before = backend::stream_waits(!stream);
      trial.operation.run(trial.device, to, stream);
      return backend::stream_waits(!stream) - before;
    };
    // An operation that needs a result on the host waits for that on any stream.
    const std::size_t needed = waits_on(own);
    own.waitForCompletion();
    if ((trial.operation.traits & composite) == 0) {
      const std::size_t waits = waits_on(gpu::Stream::Null());
      CHECK(waits >= 1);
      CHECK(waits <= needed + 1);
      of_several_steps += takes_one_step([&] { waits_on(gpu::Stream::Null()); }) ? 0 : 1;
    }
  }
  CHECK(of_several_steps > 50);
}

TEST_CASE("the usual filters are one launch, and take no device memory") {
  const auto square = [](int side) { return cv::Mat(side, side, CV_8U, cv::Scalar(1)); };
  const cv::Mat ellipse = cv::getStructuringElement(cv::MORPH_ELLIPSE, {7, 7});
  const std::pair<int, cv::Ptr<gpu::Filter>> filters[] = {
      {CV_8UC1, gpu::createGaussianFilter(CV_8UC1, -1, {21, 21}, 0)},
      {CV_8UC3, gpu::createGaussianFilter(CV_8UC3, -1, {5, 5}, 0)},
      {CV_32FC1, gpu::createGaussianFilter(CV_32FC1, -1, {15, 15}, 0)},
      {CV_8UC1, gpu::createBoxFilter(CV_8UC1, -1, {15, 15})},
      {CV_8UC1, gpu::createSobelFilter(CV_8UC1, CV_16S, 1, 0)},
      {CV_8UC3, gpu::createSobelFilter(CV_8UC3, CV_32F, 1, 0)},
      {CV_8UC1, gpu::createLaplacianFilter(CV_8UC1, CV_16S, 3)},
      {CV_8UC3, gpu::createLinearFilter(CV_8UC3, -1, square(9))},
      {CV_8UC1, gpu::createMorphologyFilter(cv::MORPH_ERODE, CV_8UC1, square(45))},
      {CV_8UC4, gpu::createMorphologyFilter(cv::MORPH_DILATE, CV_8UC4, ellipse)},
      {CV_8UC1, gpu::createMorphologyFilter(cv::MORPH_OPEN, CV_8UC1, square(5))},
      {CV_8UC1, gpu::createMedianFilter(CV_8UC1, 7)},
      {CV_32FC1, gpu::createMedianFilter(CV_32FC1, 5)}};
  gpu::Stream stream;
  for (const auto& each : filters) {
    CAPTURE(&each - filters);
    const gpu::GpuMat image(3, 8, each.first, cv::Scalar::all(1));
    gpu::GpuMat to;
    CHECK(takes_one_step([&] { each.second->apply(image, to, stream); }));
  }
  const gpu::GpuMat colors(3, 8, CV_8UC3, cv::Scalar::all(1));
  gpu::GpuMat to;
  CHECK(takes_one_step(
      [&] { gpu::bilateralFilter(colors, to, 9, 30, 3, cv::BORDER_DEFAULT, stream); }));
}

#endif
