#include "support/check.hpp"

namespace {

template <class T, int C, bool AsExpression = false>
void check_transposes() {
  // Each side passes one square, and ends on, before and after a square's edge.
  const int side = pm::detail::tuning::transpose_side(C * sizeof(T));
  const pm::Size sizes[] = {{side, side}, {side + 3, (2 * side) - 1}, {2 * side, side + 1}, {3, 2}};
  std::uint64_t seed = 0;
  for (const pm::Size size : sizes) {
    for (const Lie lie : {Lie::packed, Lie::scattered, Lie::scattered}) {
      ++seed;
      Trial trial{size, lie, seed,
                  size.width == 3 ? static_cast<Mode>(1 + (seed % 3)) : Mode::plain};
      const Image<T, C> from(trial);
      const Image<T, C> to(trial, {size.height, size.width});
      if constexpr (AsExpression) {
        RUN(trial, pm::evaluate(pm::transpose(from.mat), to.mat, stream));
      } else {
        RUN(trial, pm::transpose(from.mat, to.mat, stream));
      }
      to.expect([&](int y, int x, int c) { return from(x, y, c); });
    }
  }
}

}  // namespace

TEST_CASE("a transpose is exact across its squares, at any alignment", "[geometry][sanitize]") {
  need_device();
  check_transposes<u8, 1>();
  check_transposes<u8, 2>();
  check_transposes<u8, 3>();
  check_transposes<u8, 4>();
  check_transposes<u16, 1>();
  check_transposes<u16, 3>();
  check_transposes<f32, 3>();
  check_transposes<f64, 1>();
  check_transposes<f64, 3>();
}

TEST_CASE("a transpose inside an expression gathers whole pixels or elements", "[geometry]") {
  need_device();
  check_transposes<u8, 4, true>();
  check_transposes<s16, 3, true>();
}

TEST_CASE("wide pixels under a mask are read only where needed, with the same result") {
  need_device();
  check<f32, f32, 4, 1>(OPERATION(pm::copy(a, to, stream)), REFERENCE(in.a));
  check<f64, f64, 3, 1>(OPERATION(pm::copy(a, to, stream)), REFERENCE(in.a));
  check<u16, u16, 4, 1>(OPERATION(pm::copy(a, to, stream)), REFERENCE(in.a));
}
