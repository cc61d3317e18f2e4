// stress [steps] [seed] [threads]
//
// Eight threads, or that many, take random steps on sixteen streams, and check the pixels against a
// scalar model. The seed fixes each thread's random numbers; how the threads interleave is left to
// chance. With PITCHMAT_TEST_WITHOUT_GATES, which scripts/sanitize sets, no thread ends before all
// have taken their steps: see the hang in ../toolkit_faults.cu.

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <thread>
#include <vector>

#include "robust/stress/steps.hpp"

namespace {

constexpr int rounds = 10;

std::uint32_t number_from(const char* word) {
  std::uint32_t number = 0;
  const char* end = word + std::strlen(word);
  const auto [stop, error] = std::from_chars(word, end, number);
  if (error != std::errc() || stop != end) {
    throw std::invalid_argument("usage: stress [steps] [seed] [threads]");
  }
  return number;
}

void play(World& world, Verdict& verdict, std::seed_seq& seeds, std::uint32_t count) {
  Player player(world, verdict, seeds);
  player.change_lane();
  for (auto& picture : player.pictures) {
    picture = steps::new_picture(player);
  }
  for (std::uint32_t step = 0; step < count && !verdict.failed(); ++step) {
    steps::take_one(player);
  }
}

/// The threads end with work still queued.
void play_round(World& world, Verdict& verdict, std::uint32_t seed, int round, int threads,
                std::uint32_t count) {
  std::vector<std::thread> running;
  running.reserve(threads);
  const bool end_together = std::getenv("PITCHMAT_TEST_WITHOUT_GATES") != nullptr;
  std::atomic<int> playing{threads};
  for (int thread = 0; thread < threads; ++thread) {
    running.emplace_back([&, thread] {
      try {
        std::seed_seq seeds{seed, static_cast<std::uint32_t>((round * threads) + thread)};
        play(world, verdict, seeds, count);
      } catch (const std::exception& error) {
        verdict.fail(error.what());
      }
      for (--playing; end_together && playing != 0;) {
        std::this_thread::yield();
      }
    });
  }
  for (std::thread& thread : running) {
    thread.join();
  }
  pm::Device::current().synchronize();
}

/// One kind of memory after each round.
struct Gauge {
  const char* name;
  std::size_t (*read)();
  std::size_t slack;
  std::vector<std::size_t> readings{};

  /// Caches fill in the first half, and nothing should grow after that.
  void judge(Verdict& verdict) const {
    std::cout << name << " in KiB:";
    for (const std::size_t bytes : readings) {
      std::cout << ' ' << bytes / 1024;
    }
    std::cout << '\n';
    const auto half = readings.begin() + (rounds / 2);
    if (readings.back() > *std::max_element(readings.begin(), half) + slack) {
      verdict.fail(std::string(name) + " keeps growing");
    }
  }
};

pm::PoolStatistics pool_now() {
  return pm::BufferPool::default_pool().statistics();
}

void run(Verdict& verdict, std::uint32_t count, std::uint32_t seed, int threads) {
  // These two streams keep their reductions' scratch and their workspace for good.
  for (const pm::Stream& stream : {pm::Stream::synchronous(), pm::Stream::default_stream()}) {
    verdict.check(pm::sum(pm::Mat<u8>(), stream) == 0, "an empty sum is wrong");
    pm::PinnedMat<std::int32_t> counts;
    pm::histogram(pm::Mat<u8>(), counts, pm::Levels{0, 256}, stream);
    stream.synchronize();
    verdict.check(counts(0, 0) == 0, "an empty histogram is wrong");
  }
  const std::size_t used_before = pool_now().used;
  constexpr std::size_t mib = 1 << 20;
  std::vector<Gauge> gauges{
      {"device memory in use", [] { return pool_now().used; }, 2 * mib},
      {"device memory reserved", [] { return pool_now().reserved; }, 64 * mib},
      {"pinned memory", pm::pinned_cache_bytes, 16 * mib}};
  // A sanitizer replaces the heap, and looks for leaks itself.
  if (mallinfo2().uordblks != 0) {
    gauges.push_back({"the heap", [] { return mallinfo2().uordblks; }, 16 * mib});
  }
  {
    World world;
    int made = 0;
    for (Shelf<Lane>& lane : world.lanes) {
      ++made;
      lane.exchange(steps::new_lane(made % 2 == 0, made % 5 == 0));
    }
    world.pool.exchange(std::make_shared<pm::BufferPool>());
    for (int round = 0; round < rounds; ++round) {
      play_round(world, verdict, seed, round, threads, (count / (rounds * threads)) + 1);
      for (Gauge& gauge : gauges) {
        gauge.readings.push_back(gauge.read());
      }
    }
  }
  pm::Device::current().synchronize();
  verdict.check(pool_now().used == used_before, "device memory is held after its last handle");
  for (const Gauge& gauge : gauges) {
    gauge.judge(verdict);
  }
}

}  // namespace

int main(int count, char** words) {
  Verdict verdict;
  try {
    const std::uint32_t step_count = count > 1 ? number_from(words[1]) : 8000;
    const std::uint32_t seed = count > 2 ? number_from(words[2]) : 1;
    const int threads =
        count > 3 ? static_cast<int>(std::clamp(number_from(words[3]), 1U, 256U)) : 8;
    if (pm::Device::count() == 0) {
      std::cout << "no GPU\n";
      return 77;
    }
    run(verdict, step_count, seed, threads);
    std::cout << step_count << " steps from seed " << seed << ", " << verdict.checks()
              << " checks\n";
  } catch (const std::exception& error) {
    verdict.fail(error.what());
  }
  if (verdict.failed()) {
    std::cerr << "stress: " << verdict.failure() << '\n';
  }
  return verdict.failed() ? 1 : 0;
}
