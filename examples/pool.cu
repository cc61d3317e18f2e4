// Gives a frame loop a memory budget. Temporaries come from a BufferPool and are simply dropped:
// the loop never waits for the device, and the pool does not grow.

#include <cstddef>
#include <cstdint>
#include <cstdio>

#include <pitchmat/pitchmat.hpp>

#include "support/program.hpp"

namespace pm = pitchmat;

namespace {

constexpr pm::Size frame_size{320, 240};
constexpr int frames = 20;
constexpr std::size_t budget = std::size_t{8} << 20;

pm::PoolStatistics report(const char* moment, const pm::BufferPool& pool) {
  const pm::PoolStatistics now = pool.statistics();
  std::printf("%-16s %10zu %10zu %10zu %12zu\n", moment, now.used / 1024, now.peak_used / 1024,
              now.reserved / 1024, now.allocations);
  return now;
}

/// Adds half of a frame to `total`, by way of two temporaries.
void process_frame(int number, const pm::Mat<float>& total, const pm::BufferPool& pool,
                   const pm::Stream& stream) {
  const pm::Mat<std::uint8_t> frame(frame_size, pool, stream);
  const pm::Mat<float> half(frame_size, pool, stream);
  pm::fill(number, frame, stream);
  pm::convert(frame, half, 0.5, stream);
  pm::accumulate(half, total, stream);
  // Both are dropped with their work still queued. The pool reuses them only after it.
}

bool fits(pm::Size size, const pm::BufferPool& pool) {
  try {
    return !pm::Mat<float>(size, pool).empty();
  } catch (const pm::OutOfMemory& error) {
    std::printf("  refused: %s\n", error.what());
    return false;
  }
}

void work_within_budget() {
  const pm::Stream stream;
  const pm::Mat<float> total(frame_size, 0, stream);  // From the device's default pool.

  const pm::BufferPool pool;
  pool.set_limit(budget);
  pool.reserve(budget);
  std::printf("%-16s %10s %10s %10s %12s\n", "", "used KiB", "peak KiB", "held KiB", "allocations");
  const auto before = report("reserved", pool);

  for (int number = 1; number <= frames; ++number) {
    process_frame(number, total, pool, stream);
  }
  pm::PinnedMat<float> result;
  pm::download(total, result, stream);
  stream.synchronize();
  const auto after = report("after the loop", pool);
  example::check(result(0, 0) == 105, "half of 1 + 2 + ... + 20");
  example::check(after.used == 0, "every temporary to be back in the pool");
  example::check(after.reserved == before.reserved, "the pool not to grow");

  example::check(!fits({3840, 2160}, pool), "a request past the limit to be refused");
  example::check(fits(frame_size, pool), "the pool to work after a refusal");

  pm::Device::current().synchronize();
  pool.trim();
  example::check(report("trimmed", pool).reserved == 0, "trim to give everything back");
}

}  // namespace

int main() {
  return example::run("pool", [] {
    std::printf("Running on: %s\n", example::require_device().c_str());
    work_within_budget();
  });
}
