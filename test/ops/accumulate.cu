#include "support/check.hpp"

namespace {

template <class From, class Sum, int MaskChannels>
void check_accumulations() {
  constexpr int channels = some_channels<From>;
  const auto r = real<From, Sum>;
  check<From, Sum, channels, MaskChannels>(OPERATION(pm::accumulate(a, to, stream)),
                                           REFERENCE(r(in.before + in.a)));
  check<From, Sum, channels, MaskChannels>(OPERATION(pm::accumulate_square(a, to, stream)),
                                           REFERENCE(r(in.before + r(in.a * in.a))));
  check<From, Sum, channels, MaskChannels>(OPERATION(pm::accumulate_product(a, b, to, stream)),
                                           REFERENCE(r(in.before + r(in.a * in.b))));
  for (const double weight : {0.05, 2.0}) {
    check<From, Sum, channels, MaskChannels>(
        OPERATION(pm::accumulate_weighted(a, to, weight, stream)),
        REFERENCE(r(r(in.before * r(1 - weight)) + r(in.a * r(weight)))));
  }
}

}  // namespace

TEMPLATE_TEST_CASE("the four accumulations add into f32", "[accumulate]", u8, s8, u16, s32, f16,
                   f32) {
  check_accumulations<TestType, f32, 0>();
}

TEMPLATE_TEST_CASE("the four accumulations add into f64", "[accumulate]", u8, s16, bf16, f32, f64) {
  check_accumulations<TestType, f64, 0>();
}

TEST_CASE("a masked accumulation leaves the other pixels alone", "[accumulate]") {
  check_accumulations<u8, f32, 1>();
  check_accumulations<f64, f64, 2>();
}

TEST_CASE("an accumulation does not overflow its source's type", "[accumulate]") {
  need_device();
  const Image<u8> byte{200};
  const Image<f32> average{100};
  pm::accumulate_weighted(byte.mat, average.mat, 0.25);
  CHECK(average.values() == Values{125});
  const Image<f64> squares{0};
  pm::accumulate_square(Image<u16>{65535}.mat, squares.mat);
  CHECK(squares.values() == Values{4294836225.0});
  const Image<f32> products{1};
  pm::accumulate_product(byte.mat, byte.mat, products.mat);
  CHECK(products.values() == Values{40001});
}

TEST_CASE("an accumulator has to exist already", "[accumulate]") {
  need_device();
  const Image<u8> from{1, 2};
  pm::Mat<f32> sum;
  CHECK(refusal([&] { pm::accumulate(from.mat, sum); }) ==
        "pitchmat: accumulate: the accumulator is 0x0 but the source is 2x1");
  CHECK(sum.empty());
}
