#include "support/check.hpp"

namespace {

struct Blend {
  int weight;

  template <class A, class B, class C>
  PITCHMAT_HD int operator()(A a, B b, C c) const {
    static_assert(std::is_same_v<A, u8> && std::is_same_v<B, s16>);
    return (a * weight) + b - c;
  }
};

struct Spread {
  PITCHMAT_HD pm::Pixel<f32, 2> operator()(pm::Pixel<u8, 3> pixel, f32 gain) const {
    return {static_cast<f32>(pixel[0] - pixel[2]), static_cast<f32>(pixel[1]) * gain};
  }
};

}  // namespace

TEST_CASE("a functor gets each channel of any number of operands in their own types",
          "[transform]") {
  for (Trial& trial : trials()) {
    const Image<u8, 3> a(trial);
    const Image<s16> b(trial);
    const Image<s16, 3> to(trial);
    RUN(trial, pm::evaluate(pm::transform(Blend{100}, a.mat, b.mat, pm::Pixel{1, 2, 3}) + 1, to.mat,
                            stream));
    to.expect([&](int y, int x, int c) { return (a(y, x, c) * 100) + b(y, x) - c; });
  }
}

TEST_CASE("a functor of whole pixels may change the number of channels", "[transform]") {
  for (Trial& trial : trials()) {
    const Image<u8, 3> a(trial);
    const Image<f32> gain(trial, Content::ordinary);
    const Image<f32, 2> to(trial);
    RUN(trial, pm::evaluate(pm::transform_pixels(Spread{}, a.mat, gain.mat), to.mat, stream));
    to.expect([&](int y, int x, int c) {
      return c == 0 ? a(y, x, 0) - a(y, x, 2) : a(y, x, 1) * gain(y, x);
    });
  }
}

// nvcc needs the function round a device lambda to be one that it can name.
void keep_above(const pm::Mat<f32>& from, f32 level, const pm::Mat<u8>& to) {
  pm::evaluate(pm::transform([level] PITCHMAT_HD(f32 value) { return value > level; }, from), to);
}

TEST_CASE("a lambda may capture values and return a bool", "[transform]") {
  need_device();
  const Image<f32> from{1, 2, 3};
  const Image<u8> to{9, 9, 9};
  keep_above(from.mat, 1.5F, to.mat);
  CHECK(to.values() == Values{0, 1, 1});
}

#ifdef __CUDACC__
void halve(const pm::Mat<f32>& numbers) {
  pm::evaluate(
      pm::transform<f32>([] __device__(f32 value) { return __fdividef(value, 2); }, numbers),
      numbers);
}

TEST_CASE("a device-only lambda works with its result stated", "[transform]") {
  need_device();
  const Image<f32> numbers{2, 4, 8};
  halve(numbers.mat);
  CHECK(numbers.values() == Values{1, 2, 4});
}
#endif
