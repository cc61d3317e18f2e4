#include <catch2/catch_test_macros.hpp>
#include <opencv2/core.hpp>

#include <cstring>
#include <string>
#include <vector>

#include "opencv/operations/table.hpp"
#include "opencv/operations/trial.hpp"
#include "pitchmat/opencv.hpp"
#include "pitchmat/runtime/graph.hpp"
#include "pitchmat/runtime/stream.hpp"
#include "support/gate.hpp"
#include "support/support.hpp"

// Every operation of the table, on random arguments.

namespace {

using namespace sweep;

/// Writes a temporary region, and looks at the whole of its parent.
std::string into_region(const Trial& trial, cv::RNG& random, gpu::Stream& stream) {
  const cv::Rect region({random.uniform(0, 17), 1}, trial.whole.size());
  const cv::Mat expected =
      noise(random, {region.br().x + 2, region.br().y + 1}, trial.whole.type());
  const gpu::GpuMat parent(expected);
  trial.operation.run(trial.device, parent(region), stream);
  stream.waitForCompletion();
  const cv::Mat found(parent);
  const std::string inside = trial.fault(found(region), trial.after(expected(region)));
  found(region).copyTo(expected(region));
  const bool untouched =
      std::memcmp(found.data, expected.data, found.total() * found.elemSize()) == 0;
  return untouched ? inside : std::string(trial.operation.name) + " wrote outside its region";
}

template <class Destination>
std::string into(Destination& to, const cv::Mat& before, const Trial& trial, gpu::Stream& stream) {
  trial.operation.run(trial.device, to, stream);
  stream.waitForCompletion();
  return trial.fault(cv::Mat(to), trial.after(before));
}

/// Runs a trial into one kind of destination.
std::string attempt(Trial& trial, cv::RNG& random, gpu::Stream& stream) {
  gpu::GpuMat fresh;
  gpu::HostMem pinned;
  const cv::Mat before = noise(random, trial.whole.size(), trial.whole.type());
  cv::Mat ordinary = before.clone();
  switch (random(8)) {
    case 0:
      return into(fresh, {}, trial, stream);
    case 1:
      return into(pinned, {}, trial, stream);
    case 2:
      return into(ordinary, before, trial, stream);
    case 3:
    case 4:
      return into(trial.device.a, trial.host.a, trial, stream);
    default:
      return into_region(trial, random, stream);
  }
}

/// For each operation and a few of its types, has `queue(work)` run `work(stream)`, which loads the
/// sources, calls the operation and downloads. Work that strays from the stream meets zeros.
template <class Queue>
void each_queued(Queue queue) {
  cv::RNG random(7);
  for (const Operation& operation : all_operations()) {
    const std::vector<int> types = types_of(operation);
    for (int round = 0; round < 4; ++round) {
      const Trial trial(operation, random, types[round == 0 ? 0 : random(types.size())],
                        round % 2 == 1);
      const gpu::GpuMat a(trial.host.a);
      const gpu::GpuMat b(trial.host.b);
      const cv::Mat before = noise(random, trial.whole.size(), trial.whole.type());
      gpu::GpuMat to(before);
      gpu::HostMem found(before);
      const auto work = [&](const pm::Stream& native) {
        gpu::Stream stream = gpu::StreamAccessor::wrapStream(native.get());
        a.copyTo(trial.device.a, stream);
        b.copyTo(trial.device.b, stream);
        operation.run(trial.device, to, stream);
        to.download(found, stream);
      };
      const auto reset = [&] {
        for (const gpu::GpuMat& source : {trial.device.a, trial.device.b}) {
          source.reshape(1).setTo(0);
        }
        to.upload(before);
        before.copyTo(found);
      };
      INFO(operation.name);
      queue(work, reset);
      const std::string fault = trial.fault(found, trial.after(before));
      INFO(fault);
      CHECK(fault.empty());
    }
  }
}

}  // namespace

TEST_CASE(
    "every function agrees with the CPU over depths, channels, offsets, masks and destinations") {
  need_device();
  cv::RNG random(2026);
  gpu::Stream own;
  for (const Operation& operation : all_operations()) {
    const std::vector<int> types = types_of(operation);
    const int rounds_of_each = types.size() < 8 ? 12 : 4;
    std::string fault;
    for (const int type : types) {
      for (int round = 0; round < rounds_of_each && fault.empty(); ++round) {
        INFO(operation.name << " of " << cv::typeToString(type));
        Trial trial(operation, random, type, round % 2 == 1);
        fault = attempt(trial, random, random(2) == 0 ? own : gpu::Stream::Null());
      }
    }
    INFO(fault);
    CHECK(fault.empty());
  }
}

TEST_CASE("no function blocks on its stream or strays from it", "[gate]") {
  need_device();
  const pm::Stream stream(pm::StreamFlags::non_blocking);
  each_queued([&](const auto& work, const auto& reset) {
    work(stream);
    stream.synchronize();
    reset();
    Gate gate(stream);
    work(stream);
    gate.open();
    stream.synchronize();
  });
}

TEST_CASE("every function can be captured in a graph and replayed") {
  need_device();
  each_queued([&](const auto& work, const auto& reset) {
    const pm::Graph graph(work);
    graph.launch();
    reset();
    graph.launch();
  });
}
