#include <deque>
#include <thread>

#include "pitchmat/runtime/graph.hpp"
#include "support/check.hpp"
#include "support/gate.hpp"

namespace {

void add_to_each(const std::vector<pm::Mat<u8, 3>>& from, std::vector<pm::Mat<u8, 3>>& to,
                 const pm::Stream& stream) {
  pm::evaluate_batch(
      from.size(), [&](int i) { return from[i] + i; }, [&](int i) -> auto& { return to[i]; },
      stream);
}

/// Adds `step` to each of the first `count` rows, as an item of its own.
void add_to_rows(const pm::Mat<u8, 3>& rows, int count, int step, const pm::Stream& stream) {
  pm::evaluate_batch(
      count, [&](int i) { return rows.row(i) + step; }, [&](int i) { return rows.row(i); }, stream);
}

pm::Mat<u8, 3> zeroed_rows(int count, const pm::Stream& stream) {
  pm::Mat<u8, 3> rows({1, count}, stream);
  pm::fill(0, rows, stream);
  return rows;
}

}  // namespace

TEST_CASE("a batch takes items of different sizes, layouts and numbers", "[batch]") {
  need_device();
  for (const int count : {0, 1, 2, 7, 400}) {
    Trial trial;
    std::deque<Image<u8, 3>> from;
    std::deque<Image<u8, 3>> to;
    std::vector<pm::Mat<u8, 3>> sources;
    std::vector<pm::Mat<u8, 3>> destinations;
    for (int i = 0; i < count; ++i) {
      trial.size = {i == 5 ? 0 : 1 + trial.below(i < 7 ? 900 : 20), 1 + trial.below(3)};
      sources.push_back(from.emplace_back(trial).mat);
      destinations.push_back(to.emplace_back(trial).mat);
    }
    add_to_each(sources, destinations, trial.stream);
    for (int i = 0; i < count; ++i) {
      to[i].expect([&](int y, int x, int c) { return from[i](y, x, c) + i; });
    }
  }
}

TEST_CASE("items of one size may differ in the alignment or pitch of either side",
          "[batch][sanitize]") {
  need_device();
  Trial trial{{4400, 3}};
  const Image<u8, 3> from(trial);
  std::deque<Image<u8, 3>> to;
  std::vector<pm::Mat<u8, 3>> sources;
  std::vector<pm::Mat<u8, 3>> destinations;
  constexpr int width = 4200;
  for (int i = 0; i < 32; ++i) {
    sources.push_back(from.mat.col_range(i / 2, (i / 2) + width));
    destinations.push_back(to.emplace_back(trial, pm::Size{width, 3}).mat);
  }
  add_to_each(sources, destinations, trial.stream);
  for (int i = 0; i < 32; ++i) {
    to[i].expect([&](int y, int x, int c) { return from(y, x + (i / 2), c) + i; });
  }
}

TEST_CASE("a batch may write each item over the other's source", "[batch]") {
  for (Trial& trial : trials()) {
    const Image<u8, 3> a(trial);
    const Image<u8, 3> b(trial);
    std::vector<pm::Mat<u8, 3>> to{b.mat, a.mat};
    trial.run("evaluate_batch", [&](const pm::Stream& on) { add_to_each({a.mat, b.mat}, to, on); });
    a.expect([&](int y, int x, int c) { return b(y, x, c) + 1; });
    b.expect([&](int y, int x, int c) { return a(y, x, c); });
  }
}

TEST_CASE("a batch reads every source as it was, and allocates empty destinations",
          "[batch][sanitize]") {
  need_device();
  const Image<u8, 3> a{1, 2, 3};
  const Image<u8, 3> b{10, 20, 30};
  std::vector<pm::Mat<u8, 3>> to{b.mat, a.mat, {}};
  add_to_each({a.mat, b.mat, a.mat}, to, pm::Stream::synchronous());
  CHECK(b.values() == Values{1, 2, 3});
  CHECK(a.values() == Values{11, 21, 31});
  CHECK(values_of(to[2]) == Values{3, 4, 5});
}

TEST_CASE("batches that wait on one stream each keep their own items", "[batch][sanitize]") {
  need_device();
  const pm::Stream stream;
  // The longest table is too large for the stream's workspace.
  const int counts[] = {3, 40, 2, 4000, 500, 7};
  const auto rows = zeroed_rows(4000, stream);
  Values expected(std::size_t{3} * 4000);
  delay(stream);
  int step = 1;
  for (const int count : counts) {
    add_to_rows(rows, count, step, stream);
    for (int i = 0; i < 3 * count; ++i) {
      expected[i] += step;
    }
    step *= 2;
  }
  stream.synchronize();
  CHECK(values_of(rows) == expected);
}

TEST_CASE("a stream's later batches allocate nothing", "[batch]") {
  need_device();
  const pm::Stream stream;
  const auto rows = zeroed_rows(64, stream);
  add_to_rows(rows, 64, 1, stream);
  const std::size_t allocations = pm::BufferPool::default_pool().statistics().allocations;
  add_to_rows(rows, 64, 1, stream);
  add_to_rows(rows, 9, 1, stream);
  CHECK(pm::BufferPool::default_pool().statistics().allocations == allocations);
}

TEST_CASE("each batch of a graph keeps its own items", "[batch]") {
  need_device();
  const pm::Stream stream;
  const auto rows = zeroed_rows(2, stream);
  const pm::Graph graph([&](const pm::Stream& recorded) {
    add_to_rows(rows, 2, 1, recorded);
    add_to_rows(rows, 1, 10, recorded);
  });
  graph.launch(stream);
  add_to_rows(rows, 2, 100, stream);
  graph.launch(stream);
  stream.synchronize();
  CHECK(values_of(rows) == Values{122, 122, 122, 102, 102, 102});
}

TEST_CASE("two threads may queue batches on one stream", "[batch][threads]") {
  need_device();
  const pm::Stream stream;
  const auto ones = zeroed_rows(8, stream);
  const auto twos = zeroed_rows(8, stream);
  const auto count_up = [&](const pm::Mat<u8, 3>& rows, int step) {
    for (int i = 0; i < 100; ++i) {
      add_to_rows(rows, 8, step, stream);
    }
  };
  std::thread other([&] { count_up(ones, 1); });
  count_up(twos, 2);
  other.join();
  stream.synchronize();
  CHECK(values_of(ones) == Values(24, 100));
  CHECK(values_of(twos) == Values(24, 200));
}

TEST_CASE("one bad item refuses the whole batch", "[batch]") {
  need_device();
  const Image<u8, 3> one{1, 2, 3};
  const Image<u8, 3> two{1, 2, 3, 4, 5, 6};
  const pm::Stream stream;
  std::vector<pm::Mat<u8, 3>> to{{}, two.mat};
  CHECK(refusal([&] { add_to_each({one.mat, one.mat}, to, stream); }) ==
        "pitchmat: evaluate_batch: the destination is 2x1 but the result is 1x1, in item 1");
  to.push_back(two.mat.col(1));
  CHECK(refusal([&] { add_to_each({one.mat, two.mat, one.mat}, to, stream); }) ==
        "pitchmat: evaluate_batch: two destinations overlap");
  CHECK(to[0].empty());
  two.expect_unchanged();
  CHECK(refusal([&] {
          pm::evaluate_batch(-1, [&](int) { return one.mat; }, [&](int) { return one.mat; });
        }) == "pitchmat: evaluate_batch: the count -1 is outside 0 to 2147483647");
}

TEST_CASE("an error in building an item names the item", "[batch]") {
  need_device();
  const Image<u8, 3> frame{1, 2, 3, 4, 5, 6};
  std::vector<pm::Mat<u8, 3>> to(3);
  const auto crop = [&](int i) { return frame.mat(pm::Rect{i, 0, 1, 1}); };
  const auto slot = [&](int i) -> auto& { return to[i]; };
  const char* outside = "pitchmat: region: 1x1 at (2, 0) does not lie inside 2x1, in item 2";
  CHECK(refusal([&] { pm::evaluate_batch(3, [&](int i) { return crop(i) + i; }, slot); }) ==
        outside);
  CHECK(refusal([&] { pm::evaluate_batch(3, [&](int i) { return crop(0) + i; }, crop); }) ==
        outside);
  CHECK(to[0].empty());
  frame.expect_unchanged();

  struct UsersError : pm::InvalidArgument {
    using pm::InvalidArgument::InvalidArgument;
  };
  const auto refuse = [&](int i) { return i == 1 ? throw UsersError("no box") : crop(i) + i; };
  CHECK_THROWS_AS(pm::evaluate_batch(2, refuse, slot), UsersError);
}

TEST_CASE("a step takes the matrices of a temporary expression, and leaves a named one whole") {
  need_device();
  const pm::Size size{6, 4};
  const auto steps = [&](auto&& x) {
    const auto part = pm::crop(pm::resize(std::forward<decltype(x)>(x), size), {0, 0, 3, 4});
    return ((pm::pad(part + 0, {0, 0, 0, 3}, pm::Border::replicate) + 1) * 3) - 2;
  };
  auto named = pm::Mat<u8>(size, 4) + 1;
  const auto from_temporary = steps(pm::Mat<u8>(size, 4) + 1);
  const auto from_named = steps(named);
  const pm::Mat<u8> out(size);
  const auto is_filled = [&](int value) {
    return values_of(out) == std::vector<double>(24, value);
  };
  pm::evaluate(from_temporary, out);
  CHECK(is_filled(16));
  pm::evaluate(named * 2, out);
  CHECK(is_filled(10));
  pm::evaluate(from_named, out);
  CHECK(is_filled(16));
  pm::evaluate(named, out);
  CHECK(is_filled(5));
}

TEST_CASE("a letterboxed batch equals its items evaluated one by one", "[batch][sanitize]") {
  need_device();
  Trial trial{{90, 60}};
  const Image<u8, 3> frame(trial);
  const pm::Rect crops[] = {{0, 0, 90, 45}, {5, 7, 11, 22}, {40, 30, 16, 16}};
  const pm::Size sizes[] = {{20, 10}, {10, 20}, {20, 20}};
  const auto item = [&](int i) {
    const auto fitted = pm::resize(pm::pick<2, 1, 0>(frame.mat(crops[i])), sizes[i]);
    return pm::pad(fitted, {20 - sizes[i].height, 0, 0, 20 - sizes[i].width}, pm::Border::constant,
                   114) *
           (1 / 255.0);
  };
  const pm::Mat<f16> together({20, 180}, trial.stream);
  const pm::Mat<f16> apart({20, 180}, trial.stream);
  const auto slot = [](const pm::Mat<f16>& tensor, int i) {
    return pm::planar<3>(tensor.row_range(60 * i, 60 * (i + 1)));
  };
  pm::evaluate_batch(3, item, [&](int i) { return slot(together, i); }, trial.stream);
  for (int i = 0; i < 3; ++i) {
    pm::evaluate(item(i), slot(apart, i), trial.stream);
  }
  CHECK(values_of(together) == values_of(apart));
  CHECK(values_of(together)[0] == depth_of<f16>().stored(114 / 255.0));
}
