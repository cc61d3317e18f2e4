#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "memory/pixels.hpp"
#include "pitchmat/memory/buffer_pool.hpp"
#include "pitchmat/ops/arithmetic.hpp"
#include "pitchmat/ops/fill.hpp"
#include "support/gate.hpp"

using pm::Stream;

namespace {

constexpr pm::Size size{4, 4};
constexpr pm::StreamFlags non_blocking = pm::StreamFlags::non_blocking;

/// Makes 1 + 2 by way of two temporaries: one from a named pool, one allocated by an operation.
void queue_threes(const pm::Mat<s32>& to, const pm::BufferPool& pool, const Stream& stream) {
  const pm::Mat<s32> ones(size, 1, pool, stream);
  pm::Mat<s32> twos;
  pm::add(ones, ones, twos, stream);
  pm::add(ones, twos, to, stream);
}

}  // namespace

TEST_CASE("warmed-up calls return while a stream is held up", "[order][gate]") {
  need_device();
  const pm::BufferPool pool;
  const Stream held(non_blocking);
  const Stream other(non_blocking);
  const pm::Mat<s32> a(size);
  const pm::Mat<s32> b(size);
  const pm::PinnedMat<s32> result(size, 0);
  // So that neither pool has to grow behind the gate.
  pool.reserve(1 << 20);
  pm::BufferPool::default_pool().reserve(1 << 20);
  queue_threes(a, pool, held);
  queue_threes(b, pool, other);
  pm::fill(0, a, held);
  pm::fill(0, b, other);
  pm::Device::current().synchronize();

  Gate gate(held);
  for (int i = 0; i < 5; ++i) {
    queue_threes(a, pool, held);
    queue_threes(b, pool, other);
    const pm::Mat<s32> shared(size, pool, other);
    pm::fill(1, shared.row(0), other);
    pm::fill(2, shared.row(1), held);
  }
  pm::download(a, result, held);
  gate.open();
  held.synchronize();
  CHECK(holds_only(result, 3));
  CHECK(holds_only(b, 3, other));
}

TEST_CASE("a stream finishes while another is held up", "[order][gate]") {
  need_device();
  const pm::BufferPool pool;
  const Stream held;
  const Stream other;
  pm::Mat<s32> made_by_blocking_call(size, 0, pool);
  pm::Mat<s32> also_used_on_a_stream(size, 0, pool);
  const pm::Mat<s32> made_on_held(size, pool, held);
  queue_threes(also_used_on_a_stream, pool, other);
  pm::fill(0, made_on_held, held);
  held.synchronize();
  other.synchronize();

  Gate gate(held);
  made_by_blocking_call = {};
  also_used_on_a_stream = {};
  queue_threes(made_on_held, pool, other);
  other.synchronize();
  gate.open();
  CHECK(holds_only(made_on_held, 3));
}

TEST_CASE("all of a call's work goes to the stream that it names", "[order][gate]") {
  need_device();
  const Stream stream(non_blocking);
  const pm::Mat<s32> mat(size, 0);
  const pm::PinnedMat<s32> result(size, 0);
  const auto queue_work = [&] {
    pm::fill(1, mat, stream);
    pm::add(mat, 2, mat, stream);
  };
  queue_work();
  stream.synchronize();

  // Work that strayed to another stream would run before this fill, and be lost under it.
  Gate gate(stream);
  pm::fill(100, mat, stream);
  queue_work();
  pm::download(mat, result, stream);
  Stream::default_stream().synchronize();
  CHECK(holds_only(result, 0));
  gate.open();
  stream.synchronize();
  CHECK(holds_only(result, 3));
}

TEST_CASE("fills from two threads never mix their values", "[order][threads]") {
  need_device();
  std::atomic<int> wrong{0};
  const auto fill_often = [&](u8 first) {
    const Stream stream(non_blocking);
    const pm::Mat<u8, 3> mat({5, 3}, stream);
    for (int i = 0; i < 1000; ++i) {
      pm::fill({first, first + 1, first + 2}, mat, stream);
      const std::vector<u8> elements = elements_of(mat, stream);
      for (std::size_t k = 0; k < elements.size(); ++k) {
        wrong += elements[k] != first + (k % 3);
      }
    }
  };
  std::thread other(fill_often, u8{1});
  fill_often(4);
  other.join();
  CHECK(wrong == 0);
}

TEST_CASE("eight threads share a pool, the pinned cache and a source", "[order][threads]") {
  need_device();
  const pm::BufferPool pool;
  const pm::Mat<s32> hundreds(size, 100, pool);
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int id = 0; id < 8; ++id) {
    threads.emplace_back([&, id] {
      const Stream kinds[] = {Stream(), Stream(non_blocking), Stream::per_thread(),
                              Stream::synchronous()};
      const Stream& stream = kinds[id % 4];
      for (int i = 0; i < 25; ++i) {
        const pm::Mat<s32> own(size, pool, stream);
        pm::upload(pm::PinnedMat<s32>(size, id), own, stream);
        pm::add(own, hundreds, own, stream);
        stream.enqueue([own] {});
        wrong += !holds_only(own, 100 + id, stream);
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  pm::Device::current().synchronize();
  CHECK(wrong == 0);
  CHECK(pool.statistics().buffers == 1);
}
