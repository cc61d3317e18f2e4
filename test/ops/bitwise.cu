#include <algorithm>
#include <cstdint>

#include "support/check.hpp"

namespace {

std::int64_t whole(double value) {
  return static_cast<std::int64_t>(value);
}

}  // namespace

TEMPLATE_TEST_CASE("and, or, xor and not work on every bit", "[bitwise]", u8, s8, u16, s16, s32) {
  using T = TestType;
  constexpr int c = some_channels<T>;
  check<T, T, c>(OPERATION(pm::bitwise_and(a, b, to, stream)),
                 REFERENCE(static_cast<T>(whole(in.a) & whole(in.b))));
  check<T, T, c>(OPERATION(pm::bitwise_or(a, b, to, stream)),
                 REFERENCE(static_cast<T>(whole(in.a) | whole(in.b))));
  check<T, T, c>(OPERATION(pm::bitwise_xor(a, b, to, stream)),
                 REFERENCE(static_cast<T>(whole(in.a) ^ whole(in.b))));
  check<T, T, c>(OPERATION(pm::bitwise_not(a, to, stream)),
                 REFERENCE(static_cast<T>(~whole(in.a))));
}

TEMPLATE_TEST_CASE("a left shift saturates and a right shift rounds down", "[bitwise]", u8, s16,
                   s32) {
  using T = TestType;
  constexpr int c = some_channels<T>;
  for (const int count : {0, 3, 31}) {
    check<T, T, c>(OPERATION(pm::shift_left(a, count, to, stream)),
                   REFERENCE(std::ldexp(in.a, count)));
    check<T, T, c>(OPERATION(pm::shift_right(a, count, to, stream)),
                   REFERENCE(std::floor(std::ldexp(in.a, -count))));
  }
}

TEST_CASE("a shift count is clamped if it comes from an image, and refused if it is a number",
          "[bitwise]") {
  check<s8, f64, 1>(OPERATION(pm::shift_left(a, b, to, stream)),
                    REFERENCE(std::ldexp(in.a, static_cast<int>(std::clamp(in.b, 0.0, 31.0)))));
  const pm::Mat<u8> empty;
  CHECK(refusal([&] { static_cast<void>(empty >> 32); }) ==
        "pitchmat: shift_right: the count 32 is outside 0 to 31");
  CHECK(refusal([&] { static_cast<void>(empty << -1); }) ==
        "pitchmat: shift_left: the count -1 is outside 0 to 31");
}

TEST_CASE("bitwise operations take a constant for each channel, and a mask", "[bitwise]") {
  const int bits[] = {0xF0, 0x0F, ~1};
  check<u8, u8, 3, 1>(OPERATION(pm::bitwise_and({0xF0, 0x0F, ~1}, a, to, stream)),
                      REFERENCE(static_cast<u8>(whole(in.a) & bits[in.channel])));
}

TEST_CASE("not works at the depth of an expression's matrices", "[bitwise]") {
  need_device();
  const Image<u8> a{0, 50, 150, 255};
  const auto flipped = [](const auto& x) {
    pm::Mat<u8> result;
    pm::bitwise_not(x, result);
    return values_of(result);
  };
  CHECK(flipped(pm::threshold(a.mat, 100, 255, pm::Threshold::binary)) == Values{255, 255, 0, 0});
  CHECK(flipped(pm::select(a.mat > 100, 255, 0)) == Values{255, 255, 0, 0});
  CHECK(flipped(a.mat + a.mat) == Values{255, 155, 0, 0});
  const Image<s8> b{-5};
  pm::bitwise_not(pm::abs(b.mat), b.mat);
  CHECK(b.values() == Values{-6});
}

TEST_CASE("beside s32, a constant with its top bit set is taken by its bits", "[bitwise]") {
  need_device();
  const Image<s32> words{-1, 0x12345678};
  pm::Mat<s32> result;
  pm::bitwise_and(words.mat, 0xFF000000, result);
  CHECK(values_of(result) == Values{-16777216, 0x12000000});
  pm::bitwise_and(words.mat, {0xF0000000}, result);
  CHECK(values_of(result) == Values{-268435456, 0x10000000});
}

TEST_CASE("an AND is right with each operand in turn at every offset and width", "[bitwise]") {
  need_device();
  for (int moved = 0; moved < 3; ++moved) {
    for (int offset = 0; offset <= 16; ++offset) {
      for (int width = 1; width <= 67; ++width) {
        const auto spacing = [&](int operand) {
          return Board::Spacing{operand == moved ? offset : 0, 0};
        };
        const Image<u8> a({width, 1}, spacing(0), [](int, int, int) { return 0xF0; });
        const Image<u8> b({width, 1}, spacing(1), [](int, int, int) { return 0x3C; });
        const Image<u8> to({width, 1}, spacing(2), [](int, int, int) { return 0; });
        pm::bitwise_and(a.mat, b.mat, to.mat);
        to.expect([](int, int, int) { return 0x30; });
      }
    }
  }
}
