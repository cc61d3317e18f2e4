#include "support/check.hpp"

namespace {

template <class From, int C, class T, int TableChannels>
void check_look_up(pm::Size table_size) {
  need_device();
  Trial once{table_size};
  const Image<T, TableChannels> table(once);
  constexpr int channels = C > TableChannels ? C : TableChannels;
  for (Trial& trial : trials()) {
    const Image<From, C> from(trial);
    const Image<T, channels> to(trial);
    RUN(trial, pm::look_up(from.mat, table.mat, to.mat, stream));
    to.expect([&](int y, int x, int c) {
      const int index = static_cast<std::make_unsigned_t<From>>(static_cast<From>(from(y, x, c)));
      return table_size.height == 1 ? table(0, index, c) : table(index, 0, c);
    });
  }
}

}  // namespace

TEST_CASE("look_up takes a row or a column, with one channel or one for each", "[lookup]") {
  check_look_up<u8, 3, u8, 1>({256, 1});
  check_look_up<u8, 3, f32, 3>({1, 256});
  check_look_up<u8, 1, u8, 3>({256, 1});
  check_look_up<s8, 2, f64, 1>({256, 1});
  check_look_up<s16, 1, u8, 1>({65536, 1});
}

TEST_CASE("a table may be the destination", "[lookup][sanitize]") {
  need_device();
  const Image<u8> table({256, 1}, {0, 0}, [](int, int x, int) { return 255 - x; });
  pm::look_up(table.mat, table.mat, table.mat);
  table.expect([](int, int x, int) { return x; });
}

TEST_CASE("a table of the wrong size is refused", "[lookup]") {
  need_device();
  const Image<u8> bytes{1, 2, 3};
  CHECK(refusal([&] { pm::look_up(bytes.mat, bytes.mat, bytes.mat); }) ==
        "pitchmat: look_up: the table is 3x1 but has to be one row or column of 256");
  bytes.expect_unchanged();
}
