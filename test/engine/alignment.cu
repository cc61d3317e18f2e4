#include <thread>

#include "support/check.hpp"

namespace {

double pattern(int y, int x, int c) {
  return ((y * 31) + (x * 7) + (c * 3)) % 127;
}

template <class From, class To, int C>
void check_every_offset() {
  need_device();
  const pm::Size size{70, 2};
  for (int source = 0; source < 16 / static_cast<int>(sizeof(From)); ++source) {
    for (int target = 0; target < 16 / static_cast<int>(sizeof(To)); ++target) {
      const Image<From, C> from(size, {source, 8}, pattern);
      const Image<To, C> to(size, {target, 9}, [](int, int, int) { return 0; });
      pm::convert(from.mat, to.mat);
      to.expect(pattern);
    }
  }
}

}  // namespace

TEST_CASE("a source is shifted into place from every offset", "[engine]") {
  check_every_offset<u8, u8, 1>();
  check_every_offset<u8, u16, 3>();
  check_every_offset<u8, f32, 1>();
  check_every_offset<u8, f64, 2>();
  check_every_offset<s16, u8, 1>();
  check_every_offset<f32, s16, 3>();
  check_every_offset<f64, f64, 1>();
}

TEST_CASE("a mask stays with its pixels at every offset of three channels", "[engine][sanitize]") {
  need_device();
  const pm::Size size{45, 2};
  for (int offset = 0; offset < 48; ++offset) {
    const Image<u8> mask(size, {offset % 5, 1},
                         [](int y, int x, int) { return (x + y) % 3 == 0 ? 0 : x; });
    const Image<u8, 3> to(size, {offset, 2}, pattern);
    pm::fill({201, 202, 203}, pm::masked(to.mat, mask.mat));
    to.expect([&](int y, int x, int c) { return mask(y, x) != 0 ? 201 + c : to(y, x, c); });
  }
}

TEST_CASE("two streams may fill one matrix under disjoint masks", "[engine]") {
  need_device();
  const bool on_gpu = pm::Device::current().properties().compute_major != 0;
  Trial trial{on_gpu ? pm::Size{1500, 1000} : pm::Size{100, 20}};
  const Image<u8> mask(trial, Content::mask);
  const Image<u8, 3> to(trial);
  pm::Mat<u8> others;
  pm::evaluate(mask.mat == 0, others);
  const auto work = [&](const pm::Mat<u8>& part, int base) {
    const pm::Stream stream;
    for (int round = 0; round <= (on_gpu ? 100 : 10); ++round) {
      pm::fill(base - round, pm::masked(to.mat, part), stream);
    }
    pm::fill(base, pm::masked(to.mat, part), stream);
    stream.synchronize();
  };
  std::thread second(work, others, 100);
  work(mask.mat, 255);
  second.join();
  to.expect([&](int y, int x, int) { return mask(y, x) != 0 ? 255 : 100; });
}
