#include "pitchmat/runtime/device.hpp"

#include <atomic>
#include <string>

#include "core/checks.hpp"
#include "pitchmat/runtime/stream.hpp"
#include "support/gate.hpp"

TEST_CASE("a selected device is current, and gets new streams and events", "[device]") {
  need_device();
  // Downward, to leave device 0 selected.
  for (int index = pm::Device::count() - 1; index >= 0; --index) {
    pm::Device(index).select();
    CHECK(pm::Device::current().index() == index);
    CHECK(pm::Stream().device().index() == index);
    CHECK(pm::Event().device() == pm::Device(index));
  }
}

TEST_CASE("a device that does not exist is rejected", "[device]") {
  need_device();
  const std::string count = std::to_string(pm::Device::count());
  CHECK_REJECTS(pm::Device(-1), "Device: there is no device -1; the count is " + count);
  CHECK_REJECTS(pm::Device(pm::Device::count()),
                "Device: there is no device " + count + "; the count is " + count);
}

TEST_CASE("a device describes itself and its memory", "[device]") {
  need_device();
  const pm::DeviceProperties properties = pm::Device::current().properties();
  const pm::MemoryInfo memory = pm::Device::current().memory();
  CHECK_FALSE(properties.name.empty());
  CHECK(properties.multiprocessors > 0);
  CHECK(properties.greatest_stream_priority <= properties.least_stream_priority);
  CHECK(memory.free > 0);
  CHECK(memory.free <= memory.total);
  CHECK(memory.free <= properties.total_memory);
}

TEST_CASE("synchronizing a device finishes every stream, dropped ones too", "[device]") {
  need_device();
  std::atomic<int> finished{0};
  const pm::Stream kept(pm::StreamFlags::non_blocking);
  for (const pm::Stream& stream : {kept, pm::Stream(), pm::Stream::default_stream()}) {
    delay(stream, 5);
    stream.enqueue([&] { ++finished; });
  }
  pm::Device::current().synchronize();
  CHECK(finished == 3);
}
