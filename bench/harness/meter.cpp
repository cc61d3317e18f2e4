#include "harness/meter.hpp"

#include <vector>

#include "harness/answer.hpp"
#include "harness/check.hpp"
#include "harness/driver.hpp"
#include "harness/staging.hpp"
#include "harness/timing.hpp"

namespace bench {

double Meter::measure(const Job& job, const Contender& contender) {
  if (job.what->own_buffers) {
    return measure_on(*job.what->own_buffers, contender);
  }
  const bool on_cpu = contender.kind == Contender::Kind::cpu_peer;
  const bool staged = job.what->with_transfers && !on_cpu;
  const Memory memory = on_cpu ? Memory::ordinary : staged ? Memory::pinned : Memory::device;
  const Rotation rotation = workspace_.prepare(job, memory, stream_);
  const Rotation staging = staged ? workspace_.prepare_staging(job, stream_) : Rotation{};
  const auto bind = [&](std::size_t set) {
    return staged ? bind_with_transfers(contender, rotation.sets[set], staging.sets[set], stream_)
                  : contender.bind(rotation.sets[set], stream_);
  };

  std::vector<Call> calls{bind(0)};
  calls.front()();
  stream_.synchronize();
  (job.what->reduction ? check_answer : check_result)(job, rotation, stream_);
  if (rounds_ == 0) {
    return 0;
  }
  while (calls.size() < rotation.sets.size()) {
    calls.push_back(bind(calls.size()));
  }
  return time_calls(calls, rounds_, stream_);
}

double Meter::measure_on(const OwnBuffers& buffers, const Contender& contender) {
  const OwnBuffers::Sets sets = buffers.prepare(workspace_.rotation_bytes(), stream_);
  std::vector<Call> calls;
  calls.reserve(sets.images.size());
  for (const Images& images : sets.images) {
    calls.push_back(contender.bind(images, stream_));
  }
  calls.front()();
  stream_.synchronize();
  buffers.check(sets.images.front(), contender.kind, stream_);
  return rounds_ == 0 ? 0 : time_calls(calls, rounds_, stream_);
}

double Meter::limit(const Job& job) {
  const auto [on_device, uploaded, downloaded] = job.traffic();
  // A copy on the device both reads and writes each of its bytes.
  return flat_copy(Memory::device, Memory::device, on_device / 2) +
         flat_copy(Memory::pinned, Memory::device, uploaded) +
         flat_copy(Memory::device, Memory::pinned, downloaded);
}

double Meter::flat_copy(Memory from, Memory to, std::size_t bytes) {
  // To the nearest page. The driver takes 2.5 us longer over any other length, which would flatter
  // the rest.
  constexpr int line = 4096;
  const auto lines = static_cast<int>((bytes + (line / 2)) / line);
  if (lines == 0) {
    return 0;
  }
  const std::tuple key{from, to, lines};
  if (const auto found = flat_copies_.find(key); found != flat_copies_.end()) {
    return found->second;
  }
  Case copy;
  copy.operands.a = {{Depth::u8, 1}, from};
  copy.operands.out = {{Depth::u8, 1}, to};
  copy.reference = [](const Sample& sample) { return sample.a; };
  const auto bind = [](const Images& images, const pm::Stream& stream) {
    return driver::bind_copy(images.a, images.out, stream);
  };
  const double time =
      measure({&copy, {"", {line, lines}}, Layout::whole}, {"limit", Contender::Kind::limit, bind});
  flat_copies_.emplace(key, time);
  return time;
}

}  // namespace bench
